import { homedir } from "node:os";
import { resolve } from "node:path";
import { type Command, forEachChild, parse, type Redirect, type SyntaxNode } from "unbash";
import { innerCommands, readsScriptFromInput } from "./wrappers.ts";

const MAX_DEPTH = 200;
const MAX_WRAPPERS = 16;
const MAX_PARTS = 10_000;
const STREAM = /^\/dev\/(null|stdin|stdout|stderr|fd\/\d+)$/;
const DESCRIPTOR = /^(\d+-?|-)$/;

/** One simple command. Its words are unquoted; what only the shell can expand stays as it was typed. */
export interface Part {
  words: string[];
  /** The `NAME=value` words before it. */
  assignments: string[];
  folder: string;
}

/** All that a line could run, on any of its branches, and the files that it redirects. */
export interface CommandLine {
  parts: Part[];
  redirects: { path: string; writes: boolean }[];
  /** False if there is a syntax error, after which the shell may see other parts than we do. */
  isSound: boolean;
}

/** Throws if the line is past the limits of what can be judged. */
export function readCommandLine(line: string, folder: string): CommandLine {
  const reader = new Reader(folder);
  reader.read(line);
  return reader.found;
}

/** The file that a word names, as far as that can be told without running anything. */
export function pathOf(word: string, folder: string): string {
  const expanded = word
    .replace(/^~(?=\/|$)/, homedir)
    .replace(/^\$\{?(HOME|PWD|UNTILDONE_HOME|XDG_\w+_HOME)\}?(?=\/|$)/, (typed, name: string) =>
      name === "PWD" ? folder : (process.env[name] ?? typed),
    );
  return resolve(folder, expanded);
}

class Reader {
  readonly found: CommandLine = { parts: [], redirects: [], isSound: true };
  #depth = 0;
  #wrappers = 0;

  constructor(private folder: string) {}

  read(script: string): void {
    this.#visit(parse(script));
  }

  #visit(node: SyntaxNode, piped?: string): void {
    if (++this.#depth > MAX_DEPTH) throw tooInvolved();
    const { folder } = this;
    if (node.type === "Script" && node.errors?.length) this.found.isSound = false;
    if (node.type === "Redirect") this.#redirect(node);

    let previous: SyntaxNode | undefined;
    forEachChild(node, (child) => {
      this.#visit(child, node.type === "Pipeline" && previous ? printedBy(previous) : undefined);
      previous = child;
    });

    if (node.type === "Command") this.#command(node, piped);
    if (node.type === "Subshell" || node.type === "Script") this.folder = folder;
    this.#depth--;
  }

  #command(command: Command, piped: string | undefined): void {
    const assignments = command.prefix.flatMap((item) => (item.type === "Assignment" ? item.text : []));
    const words = wordsOf(command);
    if (words.length + assignments.length > 0) this.#run(words, assignments, inputOf(command) ?? piped);
    if (words[0] === "cd" || words[0] === "pushd")
      this.folder = pathOf(words.slice(1).find((word) => !word.startsWith("-")) ?? "~", this.folder);
  }

  #run(words: string[], assignments: string[], input: string | undefined): void {
    if (++this.#wrappers > MAX_WRAPPERS || this.found.parts.length >= MAX_PARTS) throw tooInvolved();
    this.found.parts.push({ words, assignments, folder: this.folder });
    for (const inner of innerCommands(words)) {
      if (typeof inner === "string") this.read(inner);
      else if (inner.length > 0) this.#run(inner, [], input);
    }
    if (input !== undefined && readsScriptFromInput(words)) this.read(input);
    this.#wrappers--;
  }

  #redirect({ operator, target }: Redirect): void {
    if (!target || STREAM.test(target.value)) return;
    if (operator.endsWith("&") && DESCRIPTOR.test(target.value)) return;
    this.found.redirects.push({ path: pathOf(target.value, this.folder), writes: operator.includes(">") });
  }
}

function wordsOf({ name, args }: Command): string[] {
  return name ? [name.value, ...args.map((arg) => (arg.type === "Word" ? arg.value : arg.text))] : [];
}

/** The text of a command's here-document or here-string. */
function inputOf({ redirects }: Command): string | undefined {
  const last = redirects.findLast(({ type }) => type !== "Redirect");
  return last?.type === "HereDoc" ? last.body.text : last?.target?.value;
}

function printedBy(node: SyntaxNode): string | undefined {
  if (node.type !== "Command") return undefined;
  const [program, ...args] = wordsOf(node);
  if (program === "cat") return inputOf(node);
  if (program !== "echo" && program !== "printf") return undefined;
  return args
    .filter((arg, index) => index > 0 || !/^-[neE]+$|%s/.test(arg))
    .join(" ")
    .replaceAll("\\n", "\n");
}

function tooInvolved(): Error {
  return new Error(
    "This command is too deeply nested or too long to be checked. Split it into simpler ones.",
  );
}
