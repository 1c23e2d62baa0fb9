import { Command, CommanderError } from "commander";
import type { Terms } from "../../../client/index.ts";
import type { GoalSource } from "../../../run/goal/compose.ts";
import { UsageError } from "../../../util/errors.ts";
import { addRunFlags } from "../../flags/add.ts";
import { readFlags } from "../../flags/read.ts";

const WORD = /(?:"[^"]*"|'[^']*'|[^\s"'])+|["']/g;

/** Prose, and after it the flags of `run` for checks, budget and git. Prose may hold any other flag, and quotes. */
export function splitFlags(typed: string): { words: string; terms: Terms } {
  const parser = new Command()
    .exitOverride()
    .helpOption(false)
    .configureOutput({ outputError() {} });
  addRunFlags(parser, ["Checks", "Budget", "Files and git"]);
  const names = parser.options.map(({ long }) => long).join("|");
  const start = typed.search(new RegExp(`(?<=^|\\s)(${names}|--max-[a-z]+)(?=$|[\\s=])`));
  const [words, flags] = start < 0 ? [typed, ""] : [typed.slice(0, start), typed.slice(start)];
  try {
    parser.parse((flags.match(WORD) ?? []).map(unquoted), { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    throw new UsageError(
      error.code === "commander.excessArguments"
        ? 'Put the flags last, and a value with spaces in quotes: --verify "npm test"'
        : error.message.replace(/^error: /, ""),
    );
  }
  return { words: words.trim(), terms: readFlags(parser.opts()) };
}

/** One word that ends in `.md` is a goal file. */
export function sourceOf(words: string): GoalSource {
  return /^\S+\.md$/i.test(words) ? { file: words } : { objective: words };
}

function unquoted(word: string): string {
  if (/^["']$/.test(word)) throw new UsageError(`A ${word} among the flags is never closed.`);
  return word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2");
}
