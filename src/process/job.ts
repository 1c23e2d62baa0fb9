import { ByteMasker } from "../util/masking.ts";
import { Capture } from "./capture.ts";
import type { Command, CommandResult } from "./command.ts";
import { endOf } from "./execute.ts";

export type JobCommand = Omit<Command, "signal" | "onOutput" | "background">;

/** A command that runs on in the background, while its output gathers. */
export class Job {
  /** Undefined while it runs. */
  outcome: CommandResult | { end: "broken"; error: unknown } | undefined;
  readonly #ended: Promise<unknown>;
  readonly #stop = new AbortController();
  #unread = new Capture();

  constructor(
    readonly command: JobCommand,
    run: (command: Command) => Promise<CommandResult>,
  ) {
    // One masker for all readings, or a secret could pass in two halves.
    const masker = new ByteMasker();
    const onOutput = (chunk: Buffer): void => this.#unread.write(masker.push(chunk));
    this.#ended = run({ ...command, background: true, signal: this.#stop.signal, onOutput })
      .finally(() => this.#unread.write(masker.end()))
      .then(
        (result) => (this.outcome = { ...result, output: "" }),
        (error) => (this.outcome = { end: "broken", error }),
      );
  }

  /** What it has printed since the last reading. */
  read(): string {
    const unread = this.#unread;
    this.#unread = new Capture();
    unread.close();
    return unread.text;
  }

  /** Until it ends, or for so long. It is left running either way. */
  async wait(seconds: number, signal: AbortSignal): Promise<void> {
    await endOf(this.#ended, seconds, [signal]);
    signal.throwIfAborted();
  }

  async stop(): Promise<void> {
    this.#stop.abort();
    await this.#ended;
  }
}
