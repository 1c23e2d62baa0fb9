import { MAIN_THREAD } from "../../../../schema/events/conversation.ts";
import { awaited } from "../../../../schema/fold/approvals.ts";
import { withoutHidden } from "../../../../schema/goal/hidden.ts";
import { type Markup, markup } from "../../../report/markup.ts";
import { diffOf } from "../../../view/edit.ts";
import { type CallEntry, MOST_ENTRIES, type TranscriptEntry } from "../../../view/transcript.ts";
import { drawMarkdown } from "./markdown.ts";
import { alert, button, fold } from "./parts.ts";
import type { Scene } from "./scene.ts";

const CALL_MARKS = { running: "…", ok: "✓", failed: "✗", interrupted: "–" };
const SIGNS = { added: "+", removed: "-", kept: " " };

/** Entries do not change, and parsing hundreds of replies for each new event would show. */
const replies = new WeakMap<TranscriptEntry, Markup>();

/** The transcript, and the box in which to add to it. */
export function drawTalk(scene: Scene): Markup {
  const { view, earlier } = scene;
  const entries = earlier ?? view.transcript;
  const first = entries[0]?.seq;
  const back =
    entries.length >= MOST_ENTRIES &&
    markup`<form id="to-earlier"><input type="hidden" name="before" value="${first}">${button(scene, "earlier", "Earlier")}</form>`;
  const end = earlier
    ? markup`<form id="to-newest">${button(scene, "newest", "Back to the newest")}</form>`
    : view.streamed !== "" && markup`<div id="streamed" class="reply">${drawMarkdown(view.streamed)}</div>`;
  const question = awaited(view.run);
  const asking =
    question &&
    markup`<p id="asking"><button data-focus="approval-${question.id}">It needs your approval</button></p>`;
  // The plan has a section of its own.
  const told = entries.filter((entry) => entry.kind !== "notice" || entry.about !== "plan.finished");
  const drawn = told.map(
    (entry) =>
      markup`<div id="entry-${entry.seq}" class="${entry.kind}${entry.thread !== MAIN_THREAD && " delegated"}">${attemptMark(entry)}${drawEntry(entry, scene)}</div>`,
  );
  return markup`<aside id="talk" aria-labelledby="talk-title" tabindex="-1">
<h2 id="talk-title">Transcript</h2>
<div id="transcript"><div id="entries" class="entries" tabindex="0" role="group" aria-label="Entries" data-follows="${earlier ? first : "newest"}">${back}${drawn}${end}${asking}</div></div>
${drawBox(scene)}
</aside>`;
}

/** Whether a problem belongs under the message box. */
export function isAboutText(problem: Scene["problem"]): boolean {
  return problem?.action === "say" || problem?.action === "extend";
}

/** The lines of a notice or a verdict name their attempt already. */
function attemptMark(entry: TranscriptEntry): Markup | false {
  return (
    entry.attempt !== undefined &&
    !("lines" in entry) &&
    markup`<span class="attempt" title="Attempt ${entry.attempt}">[${entry.attempt}]</span>`
  );
}

function drawBox(scene: Scene): Markup | false {
  const { report, problem } = scene;
  const isDone = report.status === "done";
  // A job that is done has handed over its branch, and has no folder left to work in.
  if (isDone && scene.membership?.job.branch) return false;
  const isLive = report.status === "running" || report.status === "waiting";
  return markup`<form id="say">
<textarea id="text" name="text" data-draft="${report.run}" rows="2" aria-label="Message to the model" placeholder="${isDone ? "What else should it do?" : "Tell the model something"}" required></textarea>
${isDone ? button(scene, "extend", "Go on") : button(scene, "say", "Say")}
<p class="note">${isDone ? "This is added to the goal, and the run goes on" : `It reads this ${isLive ? "at its next step" : "when it goes on"}`}. Shift+Enter for a new line.</p>
${alert(isAboutText(problem) && problem?.text)}
</form>`;
}

function drawEntry(entry: TranscriptEntry, scene: Scene): Markup {
  switch (entry.kind) {
    case "user":
      return markup`${entry.text}`;
    case "reply": {
      const drawn = replies.get(entry) ?? drawMarkdown(entry.text);
      replies.set(entry, drawn);
      return drawn;
    }
    case "call": {
      const { seq, status, name, summary } = entry;
      const line = markup`<span class="mark ${status}" role="img" aria-label="${status}">${CALL_MARKS[status]}</span><b>${name}</b><span>${summary}</span>`;
      return fold(scene, `call-${seq}`, line, () => drawCall(entry));
    }
    default: {
      const lines = entry.lines.filter(({ text }) => text !== "");
      // All else that an ending says stands beside the transcript.
      const shown = entry.kind === "ending" ? lines.slice(0, 1) : lines;
      const words = (text: string): string => unpadded(withoutHidden(scene.view.hiddenCommands, text));
      return markup`${shown.map(({ text, tone }) => markup`<p class="${tone}">${words(text)}</p>`)}`;
    }
  }
}

/** Lines are set in columns for a terminal. */
function unpadded(text: string): string {
  return text.replace(/^(\w+) {2,}/, "$1: ").replace(/^ +/gm, "");
}

function drawCall({ edit, result }: CallEntry): Markup {
  const changes =
    edit && diffOf(edit).map(({ kind, text }) => markup`<span class="${kind}">${SIGNS[kind]}${text}</span>`);
  return markup`<pre tabindex="0"><code>${changes ?? markup`<span>${result || "No result."}</span>`}</code></pre>`;
}
