import { closeSync, constants, existsSync, openSync, rmSync, writeFileSync } from "node:fs";
import { Socket } from "node:net";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { execaSync } from "execa";
import type { Stdio, Subprocess } from "../util/spawn.ts";
import type { Command, Stream } from "./command.ts";

export interface Connected {
  child: Subprocess;
  output: Map<Stream, Readable>;
  /** Once no process holds the writing ends, and all has been read. */
  closed: Promise<unknown>;
}

/**
 * Connects commands to their input and output. Node's own pipes are sockets, on which `echo > /dev/stderr` and
 * `cat /dev/stdin` fail on Linux, so there the output goes through FIFOs. macOS opens those paths on a socket, and
 * its kqueue does not report the end of a FIFO, so there Node's pipes are used.
 */
export class Pipes {
  readonly #usesFifos = process.platform !== "darwin";
  /** Only another program can make a FIFO, so each is used again once it has closed. */
  readonly #free: string[] = [];
  readonly #readers = new Set<Readable>();
  #made = 0;

  constructor(private readonly folder: string) {}

  connect(input: Command["input"], start: (stdio: [Stdio, Stdio, Stdio]) => Subprocess): Connected {
    const stdin = typeof input === "string" ? this.#fileOf(input) : input ? "pipe" : "ignore";
    const [stdout, stderr] = this.#usesFifos ? [this.#openFifo(), this.#openFifo()] : [];
    const stdio: [Stdio, Stdio, Stdio] = [stdin, stdout?.writer ?? "pipe", stderr?.writer ?? "pipe"];
    let child: Subprocess;
    try {
      child = start(stdio);
    } finally {
      for (const file of stdio) if (typeof file === "number") closeSync(file);
    }
    // A child may exit without reading it all.
    if (typeof input === "object" && child.stdin) input.pipe(child.stdin).on("error", () => {});
    const output = new Map<Stream, Readable>([
      ["stdout", stdout?.reader ?? child.stdout],
      ["stderr", stderr?.reader ?? child.stderr],
    ]);
    return { child, output, closed: Promise.all([...output.values()].map((reader) => this.#track(reader))) };
  }

  close(): void {
    for (const reader of this.#readers) reader.destroy();
  }

  async #track(reader: Readable): Promise<void> {
    this.#readers.add(reader);
    await new Promise((resolve) => reader.on("error", () => {}).on("close", resolve));
    this.#readers.delete(reader);
  }

  #fileOf(input: string): number {
    const path = join(this.folder, "input");
    try {
      writeFileSync(path, input, { mode: 0o600 });
      return openSync(path, "r");
    } finally {
      rmSync(path, { force: true });
    }
  }

  #openFifo(): { reader: Readable; writer: number } {
    const path = this.#takeFifo();
    const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const writer = openSync(path, constants.O_WRONLY);
    const reader = new Socket({ fd, writable: false });
    reader.on("close", () => reader.readableEnded && this.#free.push(path));
    return { reader, writer };
  }

  #takeFifo(): string {
    for (;;) {
      const path = this.#free.pop();
      if (path === undefined) this.#makeFifos();
      else if (existsSync(path)) return path;
    }
  }

  #makeFifos(): void {
    const paths = [1, 2].map(() => join(this.folder, `pipe-${++this.#made}`));
    const env = { PATH: `/usr/bin:/bin:${process.env.PATH}` };
    execaSync("mkfifo", paths, { cwd: "/", env, extendEnv: false });
    this.#free.push(...paths);
  }
}
