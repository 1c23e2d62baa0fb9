import { type Part, readCommandLine } from "../../process/syntax/command-line.ts";
import { afterGitOptions } from "../../process/syntax/wrappers.ts";

/** Programs that only read, each with the arguments that would make it write or run something. */
const READERS: Record<string, RegExp | null> = {
  ...Object.fromEntries(
    "basename cat cd cmp cut df diff dirname du echo false grep head jq ls nl od printf pwd readlink realpath sleep stat tail test tr true type uname wc which whoami"
      .split(" ")
      .map((name) => [name, null]),
  ),
  find: /^-(delete|exec|execdir|ok|okdir|fls|fprint\w*)$/,
  rg: /^--(pre|hostname-bin)/,
  sort: /^(-\w*o|--o|--compress)/,
  tree: /^-\w*[oR]/,
};
const GIT_READERS = /^(blame|describe|diff|grep|log|ls-files|ls-tree|rev-parse|shortlog|show|status)$/;
const GIT_WRITING = /^(--output|--open-files|--ext-diff|-\w*O)/;
const PRINTS_LINES = /^\d+(,(\d+|\$))?p$/;

/** Whether a command line is sure to change nothing. Most that do not are still no, since we cannot tell. */
export function onlyReads(line: string, folder: string): boolean {
  const { parts, redirects, isSound } = readCommandLine(line, folder);
  return isSound && !redirects.some(({ writes }) => writes) && parts.every(isReader);
}

function isReader({ words: [program = "", ...args], assignments }: Part): boolean {
  if (assignments.length > 0 || /[/$`]/.test(program)) return false;
  if (args.length === 1 && args[0] === "--version") return true;
  if (READERS[program] === null) return true;
  // What the shell has yet to expand could turn out to be any option.
  if (args.some((arg) => /[$`]/.test(arg) && !PRINTS_LINES.test(arg))) return false;
  if (program === "git") return isReadingGit(args);
  if (program === "sed")
    return (
      args[0] === "-n" &&
      PRINTS_LINES.test(args[1] ?? "") &&
      args.slice(2).every((arg) => !arg.startsWith("-"))
    );
  return Object.hasOwn(READERS, program) && !args.some((arg) => READERS[program]?.test(arg));
}

function isReadingGit(args: string[]): boolean {
  const [verb = "", ...rest] = afterGitOptions(args);
  const isConfigured = args
    .slice(0, args.length - rest.length)
    .some((arg) => /^(-c|--config|--exec)/.test(arg));
  return GIT_READERS.test(verb) && !isConfigured && !rest.some((arg) => GIT_WRITING.test(arg));
}
