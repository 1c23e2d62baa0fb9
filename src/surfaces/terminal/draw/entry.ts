import { MAIN_THREAD } from "../../../schema/events/conversation.ts";
import { plural } from "../../../util/format.ts";
import { chop, fit } from "../../text/fit.ts";
import { diffOf, type Edit } from "../../view/edit.ts";
import type { CallEntry, TranscriptEntry } from "../../view/transcript.ts";
import { diffRows } from "./diff.ts";
import { markdownRows } from "./markdown.ts";
import { colors, hang, lineRows, safe, wrap } from "./rows.ts";

const MOST_DIFF_LINES = 16;
const MOST_USER_ROWS = 12;
const SIGNS = { added: "+", removed: "-", kept: " " };
const MARKS: Record<CallEntry["status"], string> = {
  running: colors.dim("○"),
  ok: colors.green("●"),
  failed: colors.red("✗"),
  interrupted: colors.yellow("■"),
};

/** A subagent's entries are indented, and an attempt's have its number. */
export function entryRows(entry: TranscriptEntry, width: number): string[] {
  const indent = entry.thread === MAIN_THREAD ? "" : colors.dim("  ↳ ");
  // The lines of a notice or a verdict name their attempt already.
  const mark = entry.attempt === undefined || "lines" in entry ? "" : colors.dim(`[${entry.attempt}] `);
  return hang(mark + indent, (room) => ownRows(entry, room), width);
}

export function userRows(text: string, width: number): string[] {
  const lines = safe(text).split("\n");
  const rest = lines.length - MOST_USER_ROWS;
  const shown = rest > 1 ? [...lines.slice(0, MOST_USER_ROWS), `… ${plural(rest, "more line")}`] : lines;
  const rows = (room: number): string[] =>
    shown.flatMap((row) => (/^\s/.test(row) ? chop : wrap)(row, room)).map(colors.bold);
  return hang(colors.cyan("› "), rows, width);
}

export function replyRows(text: string, width: number): string[] {
  return hang("◆ ", (room) => markdownRows(text, room), width);
}

/** A call with all that the view holds of it. */
export function unfoldedRows({ status, name, summary, edit, result }: CallEntry, width: number): string[] {
  const body = (room: number): string[] =>
    edit ? diffRows(patchOf(edit), room) : chop(safe(result).trimEnd(), room).map(colors.dim);
  return [
    ...hang(`${MARKS[status]} `, (room) => chop(`${colors.bold(safe(name))} ${safe(summary)}`, room), width),
    ...hang("  ", body, width),
  ];
}

function ownRows(entry: TranscriptEntry, width: number): string[] {
  switch (entry.kind) {
    case "user":
      return userRows(entry.text, width);
    case "reply":
      return replyRows(entry.text, width);
    case "call":
      return callRows(entry, width);
    default:
      return lineRows(entry.lines, width);
  }
}

/** One line. Under it goes only what cannot wait to be unfolded: the change, or why it failed. */
function callRows({ status, name, summary, edit, result }: CallEntry, width: number): string[] {
  const head = fit(`${MARKS[status]} ${colors.bold(safe(name))} ${safe(summary)}`, width);
  if (status === "failed")
    return [head, ...gistOf(name, result).map((text) => colors.dim(fit(`  ${text}`, width)))];
  if (status !== "ok" || !edit) return [head];
  return [head, ...hang("  ", (room) => diffRows(patchOf(edit), room, MOST_DIFF_LINES), width)];
}

/** A tool says what went wrong first, and a command says it last. */
function gistOf(tool: string, result: string): string[] {
  const lines = safe(result)
    .split("\n")
    .filter((text) => text.trim() !== "");
  if (tool !== "bash") return lines.slice(0, 1);
  return lines.length > 3 ? [...lines.slice(0, 1), "…", ...lines.slice(-1)] : lines;
}

function patchOf(edit: Edit): string {
  return diffOf(edit)
    .map(({ kind, text }) => `${SIGNS[kind]} ${text}`)
    .join("\n");
}
