import { type CommandLine, type Part, readCommandLine } from "../../process/syntax/command-line.ts";
import { afterGitOptions, programOf } from "../../process/syntax/wrappers.ts";
import { oneLine } from "../../util/format.ts";
import { filesNamed } from "./files-named.ts";
import { hazardOf } from "./hazards.ts";
import { matchesWildcards, type Rule } from "./rules.ts";
import type { Grounds, Verdict } from "./verdict.ts";

/** Just under what Linux takes as one argument. */
const MAX_KB = 120;
/** It only looks at or stops a job, which was itself permitted. */
const JOB_CONTROL = /^job (read|wait|stop) \d+$/;
/** A path with one of these in it could turn out to be anywhere. */
const UNEXPANDED = /[$`*?{~]/;

/** One refused part refuses the whole line, and it goes unasked only if every part may. */
export function judgeCommand(policy: Grounds, command: string, isAllowed: boolean): Verdict {
  if (Buffer.byteLength(command) > MAX_KB * 1024)
    throw new Error(`The command is over the limit of ${MAX_KB} KB. Write it to a file, and run that.`);
  const line = readCommandLine(command, policy.workspace);
  for (const part of line.parts) {
    const refusal = refusalOf(policy, part);
    if (refusal) return refusal;
  }
  for (const { access, path } of filesNamed(line)) {
    const reason = policy.refusalOfPath(access, path);
    if (reason) return { kind: "refuse", reason };
  }
  if (isAllowed || JOB_CONTROL.test(command.trim())) return { kind: "allow" };
  const covers = line.isSound ? unallowed(policy, line) : [`line ${command}`];
  return covers.length === 0 ? { kind: "allow" } : { kind: "ask", covers };
}

function refusalOf({ allow, deny }: Grounds, part: Part): Verdict | undefined {
  const shown = `\`${oneLine(part.words.join(" "), 60)}\``;
  const spellings = [part.words, usualSpelling(part)];
  const matches = (rule: Rule): boolean => spellings.some((words) => rule.coversCommand(words));
  const denying = deny.find(matches);
  if (denying) return { kind: "refuse", reason: `The rule ${denying.text} denies ${shown}.` };

  const hazard = hazardOf(part);
  if (!hazard) return undefined;
  const { act, liftedBy } = hazard;
  if (liftedBy && allow.some((rule) => matches(rule) && spellsOut(rule, liftedBy))) return undefined;
  const rule = liftedBy && `bash(${ruleFor(liftedBy, usualSpelling(part))})`;
  return { kind: "refuse", reason: `${shown} would ${act}.`, rule };
}

/** `/usr/bin/git -C app push` is `git push` to whoever wrote a rule. */
function usualSpelling({ words }: Part): string[] {
  const program = programOf(words);
  return [program, ...(program === "git" ? afterGitOptions(words.slice(1)) : words.slice(1))];
}

/** `bash(git *)` was not written with pushing in mind, so only a rule that names the act lets it through. */
function spellsOut({ pattern = "" }: Rule, act: string): boolean {
  const named = pattern.split(/\s+/).map((word) => word.replace(/^\*|:?\*$/g, ""));
  return act.split(" ").every((word) => named.includes(word) || programOf(named) === word);
}

function ruleFor(act: string, words: string[]): string {
  return matchesWildcards(`${act} *`, `${words.join(" ")} `) ? act : act.replace(/ (?=\S+$)/, " * ");
}

function unallowed(policy: Grounds, { parts, redirects }: CommandLine): string[] {
  // A variable can change what a program does, so it is part of the command.
  const commands = parts
    .filter(({ words }) => words[0] !== "cd" || parts.length === 1)
    .filter(
      ({ assignments, words }) =>
        !policy.allow.some((rule) => rule.coversCommand([...assignments, ...words])),
    )
    .map(({ assignments, words, folder }) => `run ${JSON.stringify([folder, assignments, words])}`);
  const isFree = (path: string): boolean => !UNEXPANDED.test(path) && policy.mayWriteUnasked(path);
  const writes = redirects.filter(({ path, writes }) => writes && !isFree(path));
  return [...commands, ...writes.map(({ path }) => `write ${path}`)];
}
