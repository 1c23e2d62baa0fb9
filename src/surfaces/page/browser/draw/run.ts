import { awaited } from "../../../../schema/fold/approvals.ts";
import { note, type Section } from "../../../report/blocks.ts";
import { titleOf } from "../../../report/headline.ts";
import { block } from "../../../report/html-blocks.ts";
import { charts } from "../../../report/html-history.ts";
import { type Markup, markup } from "../../../report/markup.ts";
import { sectionsOf } from "../../../report/sections.ts";
import { drawHeader } from "./header.ts";
import { alert, HOME, section } from "./parts.ts";
import { drawRounds, drawWholeDiff } from "./rounds.ts";
import type { Scene } from "./scene.ts";
import { drawTalk } from "./transcript.ts";

const STEP_MARKS = { todo: "○", doing: "●", done: "✓", blocked: "!" };

/** The report of the run as it stands, with what only a live page has: the machine, the plan, the talk and the controls. */
export function drawRun(scene: Scene): { title: string; body: Markup } {
  const { view, report } = scene;
  // Approvals are answered here and not by a command, and the transcript has the model's last words.
  const shown = { ...report, questions: report.questions.filter(({ answer }) => !answer), model_said: "" };
  const sections = sectionsOf(shown).map((one) => drawSection(one, scene));
  const asked = shown.questions.length > 0 ? 1 : 0;
  const body = markup`<div class="run" id="run-${report.run}">
<main>
<nav>${HOME}<button class="skip" data-focus="${report.status === "done" ? "talk" : "text"}">To the transcript</button></nav>
${drawHeader(scene)}${sections.slice(0, asked)}
${section("charts", "Progress", charts(report))}
${section("plan", "Plan", drawPlan(scene))}
${section("rounds", "Rounds", drawRounds(scene))}
${sections.slice(asked)}
</main>
${drawTalk(scene)}
</div>`;
  const isAsking = awaited(view.run) !== undefined;
  return { title: `${isAsking ? "needs approval" : report.status}: ${titleOf(report)}`, body };
}

/** While the run is being read, or if it cannot be. */
export function drawAbsence(problem: string | undefined): Markup {
  return markup`<main class="list"><nav>${HOME}</nav>${alert(problem) || block(note("Reading the run…"))}</main>`;
}

function drawSection({ title, blocks }: Section, scene: Scene): Markup | false {
  const id = title.toLowerCase().replace(/\W+/g, "-");
  const { report, stored } = scene;
  if (id === "proof" && !report.proof) return false;
  if (id !== "what-changed") return section(id, title, blocks.map(block));
  if (!stored.value)
    return section(id, title, [alert(stored.problem) || block(note("Reading the snapshots…"))]);
  return section(id, title, [...blocks.map(block), ...(report.files ? [drawWholeDiff(scene)] : [])]);
}

function drawPlan({ view: { run } }: Scene): Markup[] {
  const steps = run.plan.map(
    ({ text, status }) =>
      markup`<li class="${status}"><span class="mark" role="img" aria-label="${status}">${STEP_MARKS[status]}</span><span>${text}</span></li>`,
  );
  return steps.length > 0 ? [markup`<ol class="plan card">${steps}</ol>`] : [];
}
