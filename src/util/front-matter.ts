import { UsageError } from "./errors.ts";

const FENCE = /^ *(-{3,}|[—–]-*)(ya?ml)?\s*$/;
const CODE_FENCE = /^(```|~~~)/;
const ANY_KEY = /^\s*[\w -]{1,30}:(\s|$)/;
const LOWER_CASE_KEY = /^\s*[a-z_-]+:(\s|$)/;
/** What may stand above front matter and still leave it at the top: a title, a comment, another kind of fence. */
const PREAMBLE = /^\s*($|#|<!--|```|~~~|\+\+\+|===|---)/;

export interface Document {
  /** The text between the fences, or empty. */
  matter: string;
  /** The number of its first line in the file. */
  firstLine: number;
  body: string;
}

/**
 * Splits a Markdown file into its front matter and the rest. Front matter opens the file. Given `knownKey`, which
 * matches a line that sets one of the file's own keys, it may also stand further down, and must not lack its fences.
 */
export function splitFrontMatter(text: string, file: string, knownKey?: RegExp): Document {
  const lines = text.split("\n");
  const first = lines.findIndex((line) => line.trim() !== "");
  const opensFile = FENCE.test(lines[first] ?? "");
  const open = opensFile ? first : knownKey && findMisplaced(lines, first, knownKey, file);
  if (open === undefined) return { matter: "", firstLine: 2, body: text.trim() };
  const close = closeOf(lines, open);
  if (close === undefined)
    throw new UsageError(`${file}:${open + 1}: the front matter is never closed. End it with a line of ---.`);
  const matter = lines.splice(open, close - open + 1).slice(1, -1);
  return { matter: matter.join("\n"), firstLine: open + 2, body: lines.join("\n").trim() };
}

/** A fence further down opens front matter if the keys below it show that it is no horizontal rule. */
function findMisplaced(
  lines: readonly string[],
  firstText: number,
  knownKey: RegExp,
  file: string,
): number | undefined {
  const top = lines.findIndex((line) => !PREAMBLE.test(line));
  const own = linesOutsideExamples(lines, firstText);

  for (const open of own.filter((at) => FENCE.test(lines[at] ?? ""))) {
    const inside = lines.slice(open + 1, closeOf(lines, open));
    const start = inside.find((line) => !/^\s*(#|$)/.test(line)) ?? "";
    const hasKnownKey = ANY_KEY.test(start) && inside.some((line) => knownKey.test(line));
    if (hasKnownKey || (open < top && LOWER_CASE_KEY.test(start))) return open;
  }

  // Taken for prose, these keys would silently leave the goal with other checks than its author meant.
  const stray = knownKey.test(lines[top] ?? "") ? top : own.find((at) => lines[at]?.startsWith("checks:"));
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
