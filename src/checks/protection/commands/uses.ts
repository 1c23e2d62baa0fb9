import { posix } from "node:path";
import type { CommandLine, Part } from "../../../process/syntax/command-line.ts";
import type { Launch } from "./launchers.ts";

/**
 * These read or build the files that they are given, and run none of them. A program that is missing here
 * errs on the safe side: its files are protected.
 */
const EXAMINES =
  /^([ef]?grep|rg|cat|read|mapfile|xargs|head|tail|wc|sort|uniq|cut|tr|awk|sed|[jy]q|test|\[|stat|file|du|ls|cp|mv|rm|touch|chmod|git|tar|g?zip|\w+sum|tsc|tsgo|vue-tsc|prettier|(@biomejs\/)?biome|ruff|mypy|pyright|flake8|black|isort|py_compile|compileall|json\.tool|esbuild|docker|pip\d*|uv)$|lint|fmt|format|spell|valid|check$/;
const COMPARES = /^(diff|cmp|comm)$/;
const PRINTS = /^(echo|printf)$/;
const CONFIG_FLAG = /^--(config(-file)?|project|rcfile|require|import|setupFiles|test-reporter|from-file)$/;
/** These mean other things to other programs, so the file must look the part too. */
const SHORT_FLAG = /^-[cpr]$/;
const CONFIG_NAME = /\.(json|ini|toml|cfg|ya?ml)$|config|setup/;
const READS_DATA = /^(wc|grep|cp|rm|head|jq|yq|cat|sed|pip\d*)$/;
const TAKES_SCRIPT = /^([ef]?grep|rg|awk|sed|[jy]q)$/;
export const EXPECTED_DATA = /(\b|_)(expected|golden|want|baseline|reference|inputs?|cases)(\b|[_\d])/i;

/** What a command does with a file that it names. */
export type Use =
  | "run"
  /** Another command reads what it prints, as in `prog | diff - want.txt`. */
  | "run for its output"
  | "configuration"
  /** It is what some output is compared with. */
  | "expected"
  /** It is searched, linted or built. */
  | "examined"
  /** It is handed to a program that may do anything with it. */
  | "argument"
  /** A pattern matches it, or a piece of code holds its name. */
  | "mentioned";

/** A command, and the line that it is part of. */
export interface Site {
  part: Part;
  line: CommandLine;
}

type Find = (word: string) => string[];

/** Every workspace file that a command names, with the one that it runs first. `find` gives a word's files. */
export function filesUsedBy(launch: Launch, site: Site, find: Find): { path: string; use: Use }[] {
  const { program, file, runsInput } = launch;
  if (PRINTS.test(program)) return [];
  const written = site.line.redirects.flatMap(({ path, writes }) => (writes ? find(path) : []));
  const as = (use: Use, words: readonly string[]): { path: string; use: Use }[] =>
    words.flatMap(find).flatMap((path) => (written.includes(path) ? [] : { path, use }));

  const words = launch.args.flatMap((word) => word.split("="));
  const run = as(
    isOutputRead(site) ? "run for its output" : "run",
    file ? [file] : runsInput ? site.part.inputs : [],
  );
  const operands = runsInput ? words : [...words, ...site.part.inputs];
  if (COMPARES.test(program)) return expectedAmong(as("expected", operands), site);

  const examines = !file && EXAMINES.test(program);
  const named = operands.flatMap((word, at) => {
    if (!file && configures(program, words[at - 1] ?? "", word)) return as("configuration", [word]);
    // As in `eval "$(cat check.sh)"`.
    if (examines) return as(program === "cat" && word.endsWith(".sh") ? "argument" : "examined", [word]);
    const exact = word.includes("*") ? [] : as("argument", [word]);
    return exact.length > 0 ? exact : as("mentioned", word.includes("$(") ? [] : word.split(/[^\w./*@-]+/));
  });
  return [...run, ...named];
}

function configures(program: string, flag: string, word: string): boolean {
  if (CONFIG_FLAG.test(flag) || (TAKES_SCRIPT.test(program) && /^-\w*f$/.test(flag))) return true;
  return SHORT_FLAG.test(flag) && CONFIG_NAME.test(word) && !READS_DATA.test(program);
}

/** Output that only goes to a log is not read. */
function isOutputRead({ part: { output }, line }: Site): boolean {
  if (output?.to !== "file") return output !== undefined;
  return line.parts.some(
    ({ words, inputs, folder }) =>
      !/^(cat|tail|rm)$/.test(words[0] ?? "") &&
      [...inputs, ...words].some((word) => posix.resolve(folder, word) === output.path),
  );
}

/** Of the files that `diff` is given: those named as expected, or else the last, unless it is compared with plain text. */
function expectedAmong<File extends { path: string }>(files: File[], { line }: Site): File[] {
  const named = files.filter(({ path }) => EXPECTED_DATA.test(posix.basename(path)));
  if (named.length > 0) return named;
  const runsNothing = line.parts.every(({ words: [name = ""] }) =>
    [COMPARES, PRINTS, EXAMINES].some((kind) => kind.test(name)),
  );
  return files.length === 1 && runsNothing ? [] : files.slice(-1);
}
