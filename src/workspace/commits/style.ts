import { oneLine } from "../../util/format.ts";
import type { Git } from "../git.ts";

const SAMPLE = 30;
const SUBJECT_LENGTH = 72;
/** The start of a subject in the style of Conventional Commits. */
const TYPED = /^(feat|fix|docs|test|refactor|perf|chore|build|ci|style|revert)(\([^)]*\))?!?: /i;
/** The first that matches gives a subject its type. */
const TYPES: [string, RegExp][] = [
  ["test", /^(add|write|cover)\b.*\btests?\b/i],
  ["docs", /^document\b|^(add|write|update|rewrite)\b.*\b(docs|documentation|readme)\b/i],
  ["feat", /^(add|implement|support|allow|create|build|introduce|let)\b/i],
  ["refactor", /^(refactor|rename|move|split|extract|simplify|migrate|port|convert|replace|remove)\b/i],
  ["perf", /^(speed|optimi[sz]e)\b|\bfaster\b/i],
  ["chore", /^(upgrade|bump)\b/i],
];

/** The subject, written as the repository's recent commits are. */
export async function inRepositoryStyle(git: Git, subject: string): Promise<string> {
  const log = await git.ask([
    "log",
    `--max-count=${SAMPLE}`,
    "--no-merges",
    "--no-show-signature",
    "--format=%s",
  ]);
  return styledLike(log?.split("\n").filter(Boolean) ?? [], subject);
}

/** Follows what most of the `earlier` subjects do: a type before the words, a small first letter, a full stop. */
export function styledLike(earlier: readonly string[], subject: string): string {
  const most = (has: (subject: string) => boolean): boolean =>
    earlier.filter(has).length * 2 > earlier.length;
  const words = subject.replace(TYPED, "");
  const ownType = subject.slice(0, -words.length).replace(/^\w+/, (type) => type.toLowerCase());
  const type = ownType || (most((one) => TYPED.test(one)) ? `${typeOf(words)}: ` : "");
  const said = type === "fix: " ? words.replace(/^fix (?=\S)/i, "") : words;
  // A name such as README or GitHub keeps its capitals.
  const cased = most((one) => /^\p{Ll}/u.test(one.replace(TYPED, "")))
    ? said.replace(/^\p{Lu}(?=\p{Ll}*\b)/u, (letter) => letter.toLowerCase())
    : said;
  const stop = most((one) => one.endsWith(".")) && /[\p{L}\p{N}]$/u.test(cased) ? "." : "";
  return fitSubject(type + cased + stop);
}

/** On one line, and cut after a whole word if it would be too long with `suffix`. */
export function fitSubject(text: string, suffix = ""): string {
  const whole = oneLine(text, Number.POSITIVE_INFINITY);
  const cut = oneLine(whole, SUBJECT_LENGTH - suffix.length);
  const splitsWord = cut !== whole && whole[cut.length - 1] !== " ";
  return (splitsWord ? cut.replace(/(?<=.{20}) \S*$/, "…") : cut) + suffix;
}

function typeOf(words: string): string {
  return TYPES.find(([, pattern]) => pattern.test(words))?.[0] ?? "fix";
}
