import type { Command } from "commander";
import { distance } from "fastest-levenshtein";
import { UsageError } from "../../util/errors.ts";

/** Any kind of dash, as a word processor or a web page puts in place of `--`. */
const DASH = String.raw`[\p{Pd}\u2212]`;
/** A word, the dashes before it, and whether a number follows it and ends the text. */
const WORD = new RegExp(
  String.raw`(?<=^|\s)(${DASH}*)([a-z](?:\w|${DASH})*)(?=([=\s]+\$?\d\S*\s*$)?)`,
  "giu",
);
const LONE_FLAG = new RegExp(String.raw`^${DASH}+[a-z](?:\w|${DASH})*(=|$)`, "iu");

/**
 * Refuses an objective that holds what was meant as one of the command's flags. Taken for prose, a limit would
 * silently not apply. `parts` are the objective as a shell has split it. Prose may speak of flags, so a flag that is
 * only misspelt counts where no shell has told flags from prose: `isUnquoted`.
 */
export function refuseMistypedFlags(parts: string[], command: Command, { isUnquoted = false } = {}): void {
  const flags = command.options.flatMap(({ long }) => long ?? []);
  for (const [typed, dashes = "", name = "", amount] of parts.join(" ").matchAll(WORD)) {
    const meant = flags.find((flag) => isSlipFor(lettersOf(name), lettersOf(flag)));
    const isLimit = /^max\W/i.test(name) && amount !== undefined;
    const isOwnPart =
      parts.length > 1 && parts.some((part) => part.startsWith(typed) && LONE_FLAG.test(part));
    const isMistyped =
      dashes === ""
        ? isLimit && meant
        : isOwnPart || ((isUnquoted || /[^-]/.test(dashes) || isLimit) && meant) || (isUnquoted && isLimit);
    if (!isMistyped) continue;
    const advice = meant
      ? `Type it as ${meant}, with plain hyphens, after the objective and outside its quotes.`
      : `Flags begin with two plain hyphens: ${flags.join(", ")}.`;
    throw new UsageError(
      `"${typed}" looks like a flag, and would become part of the objective. ${advice} If it is part of the objective, put it in \`backticks\`.`,
    );
  }
}

function lettersOf(flag: string): string {
  return flag.toLowerCase().replace(/[^a-z]/g, "");
}

/** The same, or in a name that is not short, with one letter wrong or two changed round. */
function isSlipFor(typed: string, name: string): boolean {
  const sorted = (word: string): string => [...word].sort().join("");
  const allowed = name.length < 5 ? 0 : sorted(typed) === sorted(name) ? 2 : 1;
  return distance(typed, name) <= allowed;
}
