import { MAIN_THREAD } from "../../schema/events/conversation.ts";
import { endingInChat } from "../chat/next.ts";
import { type Line, line } from "../text/line.ts";
import { TONES } from "../text/summary.ts";
import type { CallEntry, TranscriptEntry } from "../view/transcript.ts";
import type { View } from "../view/view.ts";
import { entryRows, unfoldedRows } from "./draw/entry.ts";
import { type Block, lineRows } from "./draw/rows.ts";

/** Of a run that was at work before we came. */
const MOST_REPLAYED = 20;
const MOST_UNFOLDABLE = 50;
/** Said by each turn of a conversation, and by each resume after an Esc. */
const OPENINGS = /^(run\.(started|resumed|warned)|guidance\.loaded|server\.listed)$/;

/** Prints each entry of the views once, when it is settled, with space between things of different kinds. */
export class Transcript {
  /** By run: the newest entry that was seen, and the calls that were still running then. */
  readonly #seen = new Map<string, { seq: number; running: number[] }>();
  #calls: CallEntry[] = [];
  #wasTight = false;
  readonly #said = new Set<string>();

  constructor(private readonly printer: { print(block: Block): void }) {}

  /** Tight blocks follow each other with no empty row. */
  print(block: Block, isTight = false): void {
    const gap = isTight && this.#wasTight ? [] : [""];
    this.#wasTight = isTight;
    this.printer.print((width) => [...gap, ...block(width)]);
  }

  follow(view: View): void {
    const { transcript, run } = view;
    const seen = this.#seen.get(run.id) ?? { seq: 0, running: [] };
    const unprinted = transcript.filter(({ seq }) => seq > seen.seq || seen.running.includes(seq));
    const running = unprinted.filter((entry) => entry.kind === "call" && entry.status === "running");
    this.#seen.set(run.id, { seq: transcript.at(-1)?.seq ?? 0, running: running.map(({ seq }) => seq) });

    const settled = unprinted.filter((entry) => !running.includes(entry));
    if (settled.length > MOST_REPLAYED)
      this.print((width) =>
        lineRows([line(`… the earlier events: untildone log ${run.id}`, "quiet")], width),
      );
    for (const entry of settled.slice(-MOST_REPLAYED)) {
      const shown = asShown(entry, view);
      if (shown?.kind === "notice") this.#addNews(shown, run.id);
      else if (shown) this.#add(shown);
    }
  }

  /** The chat and a run read the same files, and find the same faults in them. */
  tell(lines: readonly Line[]): void {
    const news = lines.filter(({ text, isWarning }) => !isWarning || this.#isNew(text));
    if (news.length > 0) this.print((width) => lineRows(news, width));
  }

  /** Prints the newest call in full, and each further time the one before. */
  unfold(): void {
    const call = this.#calls.pop();
    if (call) this.print((width) => unfoldedRows(call, width));
  }

  #addNews(notice: Extract<TranscriptEntry, { kind: "notice" }>, run: string): void {
    const lines = notice.lines.filter(({ text, tone, isWarning }) => {
      if (!OPENINGS.test(notice.about) || tone === "strong") return text !== "";
      return text !== "" && this.#isNew(isWarning ? text : `${run} ${text}`);
    });
    if (lines.length > 0) this.#add({ ...notice, lines });
  }

  #isNew(said: string): boolean {
    const isNew = !this.#said.has(said);
    this.#said.add(said);
    return isNew;
  }

  #add(entry: TranscriptEntry): void {
    if (entry.kind === "call") this.#calls = [...this.#calls, entry].slice(-MOST_UNFOLDABLE);
    const isTold = entry.kind === "notice" || entry.kind === "verdict";
    // A heading opens a group, which the calls and the results then join.
    if (isTold && entry.lines[0]?.tone === "strong") this.#wasTight = false;
    this.print((width) => entryRows(entry, width), isTold || entry.kind === "call");
  }
}

/** The entry in the terminal's own words, or nothing if it goes without saying here. */
function asShown(entry: TranscriptEntry, { run, transcript }: View): TranscriptEntry | undefined {
  // A subagent's work is folded into the call that started it, all but what it writes.
  if (entry.thread !== MAIN_THREAD) return entry.kind === "call" && entry.edit ? entry : undefined;
  switch (entry.kind) {
    case "notice": {
      const before = transcript[transcript.indexOf(entry) - 1];
      if (entry.about === "plan.finished" && before?.kind === "reply") return undefined;
      // The call that follows shows what came of it.
      return entry.about === "approval.answered" ? undefined : entry;
    }
    case "ending": {
      if (entry.outcome === "replied") return undefined;
      const isNewest = transcript.findLast(({ kind }) => kind === "ending") === entry;
      const told = isNewest ? endingInChat(run) : [];
      return { ...entry, lines: told.length > 0 ? told : [line(entry.reason, TONES[entry.outcome])] };
    }
    default:
      return entry;
  }
}
