import { MAIN_THREAD } from "../../schema/events/conversation.ts";
import type { EventOf, RunEvent } from "../../schema/events/event.ts";
import type { Outcome } from "../../schema/events/lifecycle.ts";
import type { Judgement } from "../../schema/events/pursuit.ts";
import type { CheckResult } from "../../schema/events/verification.ts";
import { stateOfAttempt } from "../../schema/fold/attempts.ts";
import type { RunState } from "../../schema/fold/state.ts";
import { taskThread, threadOf } from "../../schema/fold/threads.ts";
import { plural } from "../../util/format.ts";
import type { Line } from "../text/line.ts";
import { narrate } from "../text/narrate.ts";
import { type Edit, editIn } from "./edit.ts";

interface Placed {
  /** Of the event that made the entry, and so unique and rising. */
  seq: number;
  /** `main`, or a subagent's. */
  thread: string;
  attempt?: number;
}

export interface CallEntry extends Placed {
  kind: "call";
  call: string;
  name: string;
  summary: string;
  /** The only thing in a transcript that changes later is a call that is `running`. */
  status: "running" | "ok" | "failed" | "interrupted";
  result: string;
  /** What the call writes, unless it failed. */
  edit?: Edit;
  /** The file that it writes is new. */
  creates?: true;
  /** The thread of the subagent that the call starts. */
  opens?: string;
}

/** `lines` say in words what the other fields hold, for a surface that has no look of its own for them. */
type Told = { lines: Line[] } & (
  | { kind: "notice"; about: RunEvent["type"] }
  | { kind: "ending"; outcome: Outcome; reason: string; next: string }
  | {
      kind: "verdict";
      of: "baseline" | "round" | "proof";
      round: number;
      passed: boolean;
      results: CheckResult[];
      trend?: Judgement["trend"];
    }
);

/** Its text is the model's or a command's: a surface makes it safe for its own medium. */
export type TranscriptEntry = CallEntry | (Placed & ({ kind: "user" | "reply"; text: string } | Told));

export const MOST_ENTRIES = 300;
const MOST = { text: 50_000, result: 4000 };

/** The transcript after `event`, given the state after it. Entries that did not change are the same objects. */
export function transcribe(entries: TranscriptEntry[], event: RunEvent, run: RunState): TranscriptEntry[] {
  if (event.type === "tool.finished") return finish(entries, event);
  if (event.type === "file.writing" && event.creates) return markCreation(entries, event);
  const isBreak = event.type === "run.ended" || event.type === "run.resumed";
  const isCutShort = ({ attempt }: TranscriptEntry): boolean => isBreak || attempt === event.attempt;
  const known =
    isBreak || event.type === "attempt.ended"
      ? entries.map((entry) => (isCutShort(entry) ? interrupt(entry) : entry))
      : entries;
  const entry = entryOf(event, run);
  return entry ? add(known, entry) : known;
}

function entryOf(event: RunEvent, run: RunState): TranscriptEntry | undefined {
  const placed = placeOf(event);
  const own = stateOfAttempt(run, event.attempt);
  switch (event.type) {
    case "message.added":
      return event.from === "user"
        ? { ...placed, kind: "user", text: cut(event.text, MOST.text) }
        : undefined;
    case "reply.received":
      return event.text.trim() ? { ...placed, kind: "reply", text: cut(event.text, MOST.text) } : undefined;
    case "tool.started": {
      const { call, name, summary } = event;
      const edit = editIn(threadOf(own, event.thread).open.find(({ id }) => id === call));
      const opens = name === "task" ? taskThread(event.output) : undefined;
      return { ...placed, kind: "call", call, name, summary, status: "running", result: "", edit, opens };
    }
    default: {
      const told = toldOf(event, own, narrate(event, run));
      return told && { ...placed, ...told };
    }
  }
}

function placeOf(event: RunEvent): Placed {
  const { seq, attempt } = event;
  return { seq, thread: ("thread" in event && event.thread) || MAIN_THREAD, ...(attempt && { attempt }) };
}

function toldOf(event: RunEvent, { spent }: RunState, lines: Line[]): Told | undefined {
  const verdict = { kind: "verdict", lines, round: spent.rounds } as const;
  switch (event.type) {
    case "baseline.finished":
      return { ...verdict, of: "baseline", passed: event.passed, results: event.results };
    case "proof.finished":
      return { ...verdict, of: "proof", passed: event.passed, results: event.results };
    case "verify.finished": {
      const { passed, results, judgement } = event;
      return { ...verdict, of: "round", passed, results, trend: judgement.trend };
    }
    case "run.ended":
      if (event.handover) return undefined;
      return { kind: "ending", lines, outcome: event.outcome, reason: event.reason, next: event.next };
    default:
      return lines.length > 0 ? { kind: "notice", lines, about: event.type } : undefined;
  }
}

function finish(entries: TranscriptEntry[], event: EventOf<"tool.finished">): TranscriptEntry[] {
  const { call, name, ok, text, creates } = event;
  const done = {
    status: ok ? "ok" : "failed",
    result: cut(text, MOST.result),
    ...(creates && { creates }),
  } as const;
  const at = indexOfCall(entries, event);
  const begun = entries[at];
  if (begun?.kind === "call" && begun.status === "running")
    return entries.with(at, { ...begun, ...done, edit: ok ? begun.edit : undefined });
  // A call that a kill or a pause cut short is settled by the next process.
  const summary = begun?.kind === "call" && begun.status === "interrupted" ? begun.summary : "";
  return add(entries, { ...placeOf(event), kind: "call", call, name, summary, ...done });
}

function markCreation(entries: TranscriptEntry[], event: EventOf<"file.writing">): TranscriptEntry[] {
  const at = indexOfCall(entries, event);
  const begun = entries[at];
  return begun?.kind === "call" ? entries.with(at, { ...begun, creates: true }) : entries;
}

function indexOfCall(
  entries: TranscriptEntry[],
  { thread, call, attempt }: EventOf<"tool.finished" | "file.writing">,
): number {
  return entries.findLastIndex(
    (entry) =>
      entry.kind === "call" && entry.call === call && entry.thread === thread && entry.attempt === attempt,
  );
}

function interrupt(entry: TranscriptEntry): TranscriptEntry {
  return entry.kind === "call" && entry.status === "running"
    ? { ...entry, status: "interrupted", edit: undefined }
    : entry;
}

function add(entries: TranscriptEntry[], entry: TranscriptEntry): TranscriptEntry[] {
  return [...entries.slice(1 - MOST_ENTRIES), entry];
}

/** Keeps both ends, since a command says what went wrong last. */
function cut(text: string, most: number): string {
  if (text.length <= most) return text;
  const [head, tail] = [text.slice(0, most / 2), text.slice(-most / 2)];
  return `${head}\n… ${plural(text.length - most, "more character")}, in: untildone log --json …\n${tail}`;
}
