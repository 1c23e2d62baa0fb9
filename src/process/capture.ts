import { closeSync, openSync, writeFileSync } from "node:fs";
import { stripVTControlCharacters } from "node:util";
import { ByteMasker } from "../util/masking.ts";

const END_BYTES = 64 * 1024;
const MAX_LOG_BYTES = 16 * 1024 * 1024;

/** A command's output, with secrets masked: its two ends in memory, and the whole of it, up to a cap, in a log. */
export class Capture {
  readonly #masker = new ByteMasker();
  #head: Buffer = Buffer.alloc(0);
  #tail: Buffer = Buffer.alloc(0);
  #bytes = 0;
  #log: number | undefined;

  constructor(private readonly logPath?: string) {}

  write(chunk: Buffer): void {
    this.#keep(this.#masker.push(chunk));
  }

  close(): void {
    this.#keep(this.#masker.end());
    const unlogged = this.#bytes - MAX_LOG_BYTES;
    if (unlogged > this.#tail.length)
      this.#append(`\n[${unlogged - this.#tail.length} bytes were not stored]\n`);
    if (unlogged > 0) this.#append(this.#tail.subarray(-unlogged));
    if (this.#log !== undefined) closeSync(this.#log);
  }

  get text(): string {
    const skipped = this.#bytes - this.#head.length - this.#tail.length;
    const gap = Buffer.from(skipped > 0 ? `\n[${skipped} bytes cut]\n` : "");
    return stripVTControlCharacters(Buffer.concat([this.#head, gap, this.#tail]).toString());
  }

  #keep(chunk: Buffer): void {
    const forLog = chunk.subarray(0, Math.max(0, MAX_LOG_BYTES - this.#bytes));
    const forHead = END_BYTES - this.#head.length;
    this.#bytes += chunk.length;
    if (forHead > 0) this.#head = Buffer.concat([this.#head, chunk.subarray(0, forHead)]);
    const rest = chunk.subarray(forHead);
    this.#tail =
      rest.length >= END_BYTES
        ? rest.subarray(-END_BYTES)
        : Buffer.concat([this.#tail, rest]).subarray(-END_BYTES);
    if (forLog.length > 0) this.#append(forLog);
  }

  #append(content: Buffer | string): void {
    if (this.logPath === undefined) return;
    this.#log ??= openSync(this.logPath, "w");
    writeFileSync(this.#log, content);
  }
}
