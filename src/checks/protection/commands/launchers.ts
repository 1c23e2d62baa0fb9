import { posix } from "node:path";

const KEYWORD = /^(if|then|elif|else|do|while|until|!|\{|time|exec|command|\w+=.*)$/s;
const WRAPPER = /^(env|cross-env|dotenv|npx|bunx|uvx|nice|timeout|xvfb-run|c8|nyc)$/;
const TWO_WORD_WRAPPER = /^((uv|poetry|pipenv|pdm|hatch) run|(npm|pnpm|yarn|bundle) exec)$/;
const INTERPRETER =
  /^(node|tsx|ts-node|bun|deno|python[\d.]*|coverage|ruby|perl|php|(ba|z|da)?sh|source|\.)$/;
const TAKES_VALUE = /^(-r|--require|--import|--(experimental-)?loader|--env-file|--test-reporter|-W|-X|-o)$/;

/** What a simple command comes to. */
export interface Launch {
  /** The program's name, or the module's after `python -m`. */
  program: string;
  args: string[];
  /** The file that is run, as it was written. */
  file?: string;
  /** Shell text that is run, as after `sh -c`. */
  inline?: string;
}

/** Looks through wrappers and interpreters. */
export function launchOf(words: readonly string[]): Launch {
  const [first = "", ...args] = unwrap(words);
  const program = first === "." ? first : posix.basename(first);
  if (!INTERPRETER.test(program)) return { program, args, ...(first.includes("/") && { file: first }) };
  if (args.includes("--test")) return { program: "node:test", args };

  for (let at = 0; at < args.length; at++) {
    const [word = "", next = ""] = args.slice(at);
    if (word === "-m") return { program: next, args: args.slice(at + 2) };
    if (/^-\w*c$/.test(word) && program.endsWith("sh")) return { program, args: [], inline: next };
    if (/^(-c|-p|--eval)$/.test(word) || (word === "-e" && !program.endsWith("sh"))) break;
    if (TAKES_VALUE.test(word) || /^-\w+o$/.test(word)) at++;
    else if (!word.startsWith("-") && word !== "run") {
      const installed = /node_modules\/(?:\.bin\/)?([^/]+)/.exec(word)?.[1];
      return installed
        ? { program: installed.replace("typescript", "tsc"), args }
        : { program, args, file: word };
    }
  }
  return { program, args };
}

function unwrap(words: readonly string[]): readonly string[] {
  const [first = "", second] = words;
  if (KEYWORD.test(first)) return unwrap(words.slice(1));
  const length = TWO_WORD_WRAPPER.test(`${first} ${second}`) ? 2 : WRAPPER.test(first) ? 1 : 0;
  if (length === 0) return words;
  const start = words.findIndex((word, at) => at >= length && !/^(-|\d+[smh]?$)/.test(word));
  return start === -1 ? [] : unwrap(words.slice(start));
}
