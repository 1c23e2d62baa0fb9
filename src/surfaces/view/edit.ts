import { diffLines } from "diff";
import type { ToolCall } from "../../schema/events/conversation.ts";

/** The text that an `edit` replaces, or with no `before`, the whole of a file that a `write` gives. */
export interface Edit {
  path: string;
  before: string | null;
  after: string;
}

export interface DiffLine {
  kind: "added" | "removed" | "kept";
  text: string;
}

/** A larger edit is shown as its line alone. */
const MOST_CHARACTERS = 40_000;
const MOST_CHANGES = 400;

/** What a call writes, if its arguments say. */
export function editIn(call: ToolCall | undefined): Edit | undefined {
  if (!call || !/^(edit|write)$/i.test(call.name) || call.arguments.length > MOST_CHARACTERS)
    return undefined;
  try {
    const {
      file_path,
      path = file_path,
      old_string,
      content,
      new_string = content,
    } = JSON.parse(call.arguments);
    if (typeof path !== "string" || typeof new_string !== "string") return undefined;
    return { path, before: typeof old_string === "string" ? old_string : null, after: new_string };
  } catch {
    // The call is about to fail, and its result says why.
    return undefined;
  }
}

/** Worked out when it is shown, since most edits never are. */
export function diffOf({ before, after }: Edit): DiffLine[] {
  const [old, now] = [ended(before ?? ""), ended(after)];
  const changes = diffLines(old, now, { maxEditLength: MOST_CHANGES });
  if (!changes) return [...linesOf(old, "removed"), ...linesOf(now, "added")];
  return changes.flatMap(({ value, added, removed }) =>
    linesOf(value, added ? "added" : removed ? "removed" : "kept"),
  );
}

function ended(text: string): string {
  return text === "" || text.endsWith("\n") ? text : `${text}\n`;
}

function linesOf(text: string, kind: DiffLine["kind"]): DiffLine[] {
  return text
    .split(/\r?\n/)
    .slice(0, -1)
    .map((line) => ({ kind, text: line }));
}
