import { Command, CommanderError } from "commander";
import type { Terms } from "../../../client/index.ts";
import { declaredIn, flagName } from "../../../schema/setting.ts";
import { Settings } from "../../../schema/settings/schema.ts";
import { UsageError } from "../../../util/errors.ts";
import { choicesAt } from "../../../util/schema-parts.ts";
import { addRunFlags } from "../../flags/add.ts";
import { refuseMistypedFlags } from "../../flags/mistyped.ts";
import { readFlags } from "../../flags/read.ts";

const WORD = /(?:"[^"]*"|'[^']*'|[^\s"'])+|["']/g;

/** Prose, and after it the flags of `run` for checks, budget and git. Prose may hold any other flag, and quotes. */
export function splitFlags(typed: string): { words: string; terms: Terms } {
  const parser = new Command("/goal")
    .exitOverride()
    .helpOption(false)
    .configureOutput({ outputError() {} });
  addRunFlags(parser, ["Checks", "Budget", "Files and git"]);
  const names = parser.options.map(({ long }) => long).join("|");
  const start = typed.search(new RegExp(`(?<=^|\\s)(${names})(?=$|[\\s=])`));
  const [words, flags] = start < 0 ? [typed, ""] : [typed.slice(0, start), typed.slice(start)];
  refuseMistypedFlags([words], parser, { isUnquoted: true });
  refuseOtherFlags(words);
  try {
    parser.parse((flags.match(WORD) ?? []).map(unquoted), { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    throw new UsageError(
      error.code === "commander.excessArguments"
        ? 'Put the flags last, and a value with spaces in quotes: --verify "npm test". If the objective speaks of a flag, put that in `backticks`.'
        : error.message.replace(/^error: /, ""),
    );
  }
  return { words: words.trim(), terms: readFlags(parser.opts()) };
}

/** A setting that `run` takes and `/goal` does not, typed last and with a value that is no mere word of a sentence. */
function refuseOtherFlags(words: string): void {
  const [, flag, value = ""] = /(?:^|\s)(--[a-z-]+)[=\s]+(\S+)\s*$/.exec(words) ?? [];
  const meant = declaredIn(Settings.shape).find(({ key }) => flagName(key) === flag);
  if (!meant || (/^[a-z]+\.?$/i.test(value) && !choicesAt(meant.schema, []).includes(value))) return;
  throw new UsageError(
    `/goal does not take ${flag}. Give it when you start: untildone ${flag} ${value}. If it is part of the objective, put it in \`backticks\`.`,
  );
}

function unquoted(word: string): string {
  if (/^["']$/.test(word)) throw new UsageError(`A ${word} among the flags is never closed.`);
  return word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2");
}
