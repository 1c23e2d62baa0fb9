import { UsageError } from "../../util/errors.ts";
import { GoalSpec } from "./spec.ts";

const FENCE = /^ *(-{3,}|[—–]-*)(ya?ml)?\s*$/;
const CODE_FENCE = /^(```|~~~)/;
const KEYS = ["check", ...Object.keys(GoalSpec.shape)].join("|").replaceAll("_", ".?");
const KNOWN_KEY = new RegExp(`^\\s*(${KEYS})\\s*[:=]`, "i");
const ANY_KEY = /^\s*[\w -]{1,30}:(\s|$)/;
const LOWER_CASE_KEY = /^\s*[a-z_-]+:(\s|$)/;
/** What may stand above front matter and still leave it at the top: a title, a comment, another kind of fence. */
const PREAMBLE = /^\s*($|#|<!--|```|~~~|\+\+\+|===|---)/;

/** The lines of the two fences, counted from 0. */
export interface Fences {
  open: number;
  close: number;
}

/** Front matter opens the file, or stands further down if its keys show that it is no horizontal rule. */
export function findFences(lines: readonly string[], file: string): Fences | undefined {
  const firstText = lines.findIndex((line) => line.trim() !== "");
  const top = lines.findIndex((line) => !PREAMBLE.test(line));
  const own = linesOutsideExamples(lines, firstText);

  for (const open of own.filter((at) => FENCE.test(lines[at] ?? ""))) {
    const close = closeOf(lines, open);
    const inside = lines.slice(open + 1, close);
    const start = inside.find((line) => !/^\s*(#|$)/.test(line)) ?? "";
    const hasKnownKey = ANY_KEY.test(start) && inside.some((line) => KNOWN_KEY.test(line));
    if (open !== firstText && !hasKnownKey && !(open < top && LOWER_CASE_KEY.test(start))) continue;
    if (close !== undefined) return { open, close };
    throw new UsageError(`${file}:${open + 1}: the front matter is never closed. End it with a line of ---.`);
  }

  // Taken for prose, these keys would silently leave the goal with other checks than its author meant.
  const stray = KNOWN_KEY.test(lines[top] ?? "") ? top : own.find((at) => lines[at]?.startsWith("checks:"));
  if (stray === undefined) return undefined;
  throw new UsageError(
    `${file}:${stray + 1}: front matter needs a line of --- above it and below it. If this line is prose, start it with another word.`,
  );
}

/** A code block that opens the file was pasted with the goal. One further down is an example in it. */
function linesOutsideExamples(lines: readonly string[], firstText: number): number[] {
  let isExample = false;
  return lines.flatMap((line, at) => {
    if (at > firstText && CODE_FENCE.test(line)) isExample = !isExample;
    return isExample ? [] : [at];
  });
}

/** A fence that is indented further than the first is part of a value. */
function closeOf(lines: readonly string[], open: number): number | undefined {
  const indent = lines[open]?.search(/\S/) ?? 0;
  for (let at = open + 1; at < lines.length; at++) {
    const line = lines[at] ?? "";
    if (line === "..." || (FENCE.test(line) && line.search(/\S/) <= indent + 1)) return at;
  }
  return undefined;
}
