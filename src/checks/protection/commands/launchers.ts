import { posix } from "node:path";

export const SHELL = /^((ba|z|da|k)?sh|source|\.)$/;

const INTERPRETER = /^(node|tsx|ts-node|bun|deno|python[\d.]*|coverage|ruby|perl|php)$/;
const LAUNCHER = /^(npm|npx|pnpm|yarn|make|(ba|z|da|k)?sh|node|python[\d.]*)$/;
const TAKES_VALUE =
  /^(-r|--require|--import|--(experimental-)?loader|--env-file|--test-reporter|-W|-X|-\w*o)$/;
/** Their arguments are text, even if it reads like a command. */
const TAKES_TEXT = /^(echo|printf|[ef]?grep|rg|test|\[|which|type|command|git|:)$/;

/** What a simple command comes to. */
export interface Launch {
  /** The program's name, or the module's after `python -m`. */
  program: string;
  args: string[];
  /** The file that is run, as it was written. */
  file?: string;
  /** It is an interpreter that was given no code, and so runs its standard input. */
  runsInput?: boolean;
}

/** Looks through an interpreter to the file or module that it runs. */
export function launchOf([first = "", ...args]: readonly string[]): Launch {
  const program = first === "." ? first : posix.basename(first);
  const isShell = SHELL.test(program);
  if (!isShell && !INTERPRETER.test(program))
    return { program, args, ...(first.includes("/") && { file: first }) };
  if (args.includes("--test")) return { program: "node:test", args };

  for (let at = 0; at < args.length; at++) {
    const [word = "", next = ""] = args.slice(at);
    if (word === "-m") return { program: next, args: args.slice(at + 2) };
    if (word === "--check" || (word === (isShell ? "-n" : "-c") && !program.startsWith("python")))
      return { program: "syntax-check", args: args.slice(at + 1) };
    if (!isShell && /^(-[cpe]|--eval)$/.test(word)) return { program, args };
    if (TAKES_VALUE.test(word)) at++;
    else if (!word.startsWith("-") && word !== "run") {
      const installed = /node_modules\/(?:\.bin\/)?([^/]+)/.exec(word)?.[1];
      return installed
        ? { program: installed.replace("typescript", "tsc"), args: args.toSpliced(at, 1) }
        : { program, args: args.toSpliced(at, 1), file: word };
    }
  }
  return { program, args, runsInput: true };
}

/** The command among an unknown program's arguments, as words or as one quoted line. */
export function wrappedBy({ program, args, file }: Launch): string[] | string | undefined {
  if (file || TAKES_TEXT.test(program) || INTERPRETER.test(program)) return undefined;
  const at = args.findIndex((word) => LAUNCHER.test(word.split(" ")[0] ?? ""));
  if (args[at]?.includes(" ")) return args[at];
  // After a flag it may be that flag's value, as in `--env node`.
  return at === -1 || at === args.length - 1 || args[at + 1]?.startsWith("--") ? undefined : args.slice(at);
}
