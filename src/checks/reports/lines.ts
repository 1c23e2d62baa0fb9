import { createReadStream } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { StringDecoder } from "node:string_decoder";
import { stripVTControlCharacters } from "node:util";

const MAX_LINE = 64 * 1024;

/** Turns chunks into lines with no colours. The rest of a very long line is dropped. */
export class Lines {
  readonly #decoder = new StringDecoder("utf8");
  readonly #onLine: (line: string) => void;
  #open = "";

  constructor(onLine: (line: string) => void) {
    this.#onLine = onLine;
  }

  write(chunk: Buffer): void {
    const text = this.#decoder.write(chunk);
    let from = 0;
    for (let to = text.indexOf("\n"); to !== -1; to = text.indexOf("\n", from)) {
      this.#emit(this.#open + text.slice(from, to));
      from = to + 1;
    }
    if (this.#open.length < MAX_LINE) this.#open += text.slice(from);
  }

  /** The last line so far, if it has no line end yet. */
  get unfinished(): string {
    return clean(this.#open);
  }

  end(): void {
    if (this.#open) this.#emit(this.#open);
  }

  #emit(line: string): void {
    this.#open = "";
    this.#onLine(clean(line));
  }
}

export async function readLines(path: string, onLine: (line: string) => void): Promise<void> {
  const lines = new Lines(onLine);
  for await (const chunk of createReadStream(path)) lines.write(chunk);
  lines.end();
}

/** The files that one kind of probe left, oldest first: their names start with the time. */
export async function filesLeft(results: string, suffix: string): Promise<string[]> {
  const entries = await readdir(results, { withFileTypes: true }).catch(() => []);
  return entries
    .filter((entry) => entry.isFile() && entry.name.endsWith(suffix))
    .map((entry) => join(results, entry.name))
    .sort();
}

/** Undefined for a line that is no JSON, such as the torn last line of a process that was killed. */
export function parseLine(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

function clean(line: string): string {
  const bounded = line.length > MAX_LINE ? line.slice(0, MAX_LINE) : line;
  const plain = bounded.includes("\u001b") ? stripVTControlCharacters(bounded) : bounded;
  return plain.endsWith("\r") ? plain.slice(0, -1) : plain;
}
