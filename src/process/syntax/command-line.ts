import { homedir } from "node:os";
import { resolve } from "node:path";
import {
  type Command,
  forEachChild,
  parse,
  type Redirect,
  type Redirection,
  type SyntaxNode,
  type Word,
} from "unbash";
import { innerCommands, readsScriptFromInput } from "./wrappers.ts";

const MAX_DEPTH = 200;
const MAX_WRAPPERS = 16;
const MAX_PARTS = 10_000;
const STREAM = /^\/dev\/(null|stdin|stdout|stderr|fd\/\d+)$/;
const PASSES_ON = /^(tee|tail|head|cat)$/;
const DESCRIPTOR = /^(\d+-?|-)$/;

/** One simple command. Its words are unquoted; what only the shell can expand stays as it was typed. */
export interface Part {
  words: string[];
  /** The `NAME=value` words before it. */
  assignments: string[];
  folder: string;
  /** The files that its standard input comes from, by `<` or from `cat`. */
  inputs: string[];
  /** Where its output goes: to another command, by a pipe or a substitution, or to a file. */
  output: { to: "command" } | { to: "file"; path: string } | undefined;
  /** It only starts other parts, as `timeout` and `sh -c` do. */
  isWrapper: boolean;
}

/** What a command takes over from those around it. `text` is its input, where the line spells that out. */
type Streams = Pick<Part, "inputs" | "output"> & { text?: string };

const OWN_STREAMS: Streams = { inputs: [], output: undefined };

/** All that a line could run, on any of its branches, and the files that it redirects. */
export interface CommandLine {
  parts: Part[];
  redirects: { path: string; writes: boolean }[];
  /** The values that assignments and `for` loops give each variable. */
  variables: Map<string, string[]>;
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
  readonly found: CommandLine = { parts: [], redirects: [], variables: new Map(), isSound: true };
  #depth = 0;
  #wrappers = 0;

  constructor(private folder: string) {}

  read(script: string, streams = OWN_STREAMS): void {
    this.#visit(parse(script), streams);
  }

  #visit(node: SyntaxNode, streams: Streams): void {
    if (++this.#depth > MAX_DEPTH) throw tooInvolved();
    const { folder } = this;
    if (node.type === "Script" && node.errors?.length) this.found.isSound = false;
    if (node.type === "Redirect") this.#redirect(node);
    if (node.type === "Assignment" && node.value.type === "Word") this.#assign(node.name, [node.value]);
    if (node.type === "For") this.#assign(node.name.value, node.wordlist ?? []);

    forEachChild(node, (child) => {
      this.#visit(child, this.#streamsOf(child, node, streams));
    });

    if (node.type === "Command") this.#command(node, streams);
    if (node.type === "Subshell" || node.type === "Script") this.folder = folder;
    this.#depth--;
  }

  #streamsOf(child: SyntaxNode, parent: SyntaxNode, outer: Streams): Streams {
    if (parent.type === "CommandExpansion" || parent.type === "ProcessSubstitution")
      return { inputs: [], output: { to: "command" } };
    if (parent.type === "Redirected") return this.#redirected(parent.redirects, outer);
    if (parent.type !== "Pipeline") return outer;

    const at = parent.commands.findIndex((command) => command.pos === child.pos);
    const previous = parent.commands[at - 1];
    const [program, ...operands] = wordsOf(previous);
    const isRead = parent.commands.slice(at + 1).some((later) => !PASSES_ON.test(wordsOf(later)[0] ?? ""));
    const piped = program === "cat" ? operands.map((word) => pathOf(word, this.folder)) : [];
    return {
      ...(previous ? { inputs: piped, text: printedBy(previous) } : outer),
      output: isRead ? { to: "command" } : outer.output,
    };
  }

  #redirected(redirects: readonly Redirection[], outer: Streams): Streams {
    const streams = { ...outer };
    for (const { type, operator, descriptor, target } of redirects.filter((one) => one.type !== "HereDoc")) {
      const isErrors = descriptor?.type === "FileDescriptor" && descriptor.value === 2;
      if (type !== "Redirect" || !target || isErrors || operator.endsWith("&")) continue;
      const path = pathOf(target.value, this.folder);
      if (operator === "<") streams.inputs = [path];
      else streams.output = { to: "file", path };
    }
    return streams;
  }

  #assign(name: string, words: readonly Word[]): void {
    const { variables } = this.found;
    variables.set(name, [...(variables.get(name) ?? []), ...words.map(({ value }) => value)]);
  }

  #command(command: Command, outer: Streams): void {
    const assignments = command.prefix.flatMap((item) => (item.type === "Assignment" ? item.text : []));
    const words = wordsOf(command);
    const streams = { ...this.#redirected(command.redirects, outer), text: inputOf(command) ?? outer.text };
    if (words.length + assignments.length > 0) this.#run(words, assignments, streams);
    if (words[0] === "cd" || words[0] === "pushd")
      this.folder = pathOf(words.slice(1).find((word) => !word.startsWith("-")) ?? "~", this.folder);
  }

  #run(words: string[], assignments: string[], streams: Streams): void {
    if (++this.#wrappers > MAX_WRAPPERS || this.found.parts.length >= MAX_PARTS) throw tooInvolved();
    const { inputs, output, text } = streams;
    const started = innerCommands(words);
    if (text !== undefined && readsScriptFromInput(words)) started.push(text);
    const isWrapper = started.length > 0;
    this.found.parts.push({ words, assignments, folder: this.folder, inputs, output, isWrapper });
    for (const inner of started) {
      if (typeof inner === "string") this.read(inner, { inputs, output });
      else if (inner.length > 0) this.#run(inner, [], streams);
    }
    this.#wrappers--;
  }

  #redirect({ operator, target }: Redirect): void {
    if (!target || STREAM.test(target.value)) return;
    if (operator.endsWith("&") && DESCRIPTOR.test(target.value)) return;
    this.found.redirects.push({ path: pathOf(target.value, this.folder), writes: operator.includes(">") });
  }
}

function wordsOf(node: SyntaxNode | undefined): string[] {
  if (node?.type !== "Command" || !node.name) return [];
  return [node.name.value, ...node.args.map((arg) => (arg.type === "Word" ? arg.value : arg.text))];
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
