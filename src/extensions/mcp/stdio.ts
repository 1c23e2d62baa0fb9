import { deserializeMessage, serializeMessage } from "@modelcontextprotocol/sdk/shared/stdio.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import type { JSONRPCMessage } from "@modelcontextprotocol/sdk/types.js";
import { Capture } from "../../process/capture.ts";
import type { CommandResult } from "../../process/command.ts";
import { endOf } from "../../process/execute.ts";
import type { Program } from "../../process/program.ts";
import { messageOf } from "../../util/errors.ts";
import { oneLine } from "../../util/format.ts";
import { sandboxHint } from "../launch.ts";
import { type Link, MAX_MESSAGE_BYTES, TOO_LARGE } from "./link.ts";

/** For a server to tidy up after its input ends. */
const GRACE_SECONDS = 0.5;
const LAST_WORDS = 400;

/** In place of the SDK's own, whose child would be outside the sandbox and would outlive a kill. */
export class ProgramTransport implements Link {
  onclose?: Transport["onclose"];
  onmessage?: Transport["onmessage"];
  loss: string | undefined;
  readonly #log = new Capture();
  /** The message that is coming in. The SDK's buffer would copy all of it at every chunk. */
  #pieces: Buffer[] = [];
  #bytes = 0;

  constructor(private readonly program: Program) {}

  async start(): Promise<void> {
    const { stdout, stderr, ended } = this.program;
    stdout.on("data", (chunk: Buffer) => this.#read(chunk));
    stderr.on("data", (chunk: Buffer) => this.#log.write(chunk));
    void ended
      .then((result) => this.#exitReason(result), messageOf)
      .then((loss) => {
        this.loss ??= loss;
        this.onclose?.();
      });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    if (this.program.stdin.writable) this.program.stdin.write(serializeMessage(message));
  }

  async close(): Promise<void> {
    this.program.stdin.end();
    await endOf(this.program.ended.catch(messageOf), GRACE_SECONDS);
    await this.program.stop();
  }

  #read(chunk: Buffer): void {
    for (let from = 0; from < chunk.length && this.loss === undefined; ) {
      const lineEnd = chunk.indexOf("\n", from);
      const piece = chunk.subarray(from, lineEnd < 0 ? undefined : lineEnd + 1);
      from += piece.length;
      this.#pieces.push(piece);
      this.#bytes += piece.length;
      if (this.#bytes > MAX_MESSAGE_BYTES) {
        this.loss = TOO_LARGE;
        void this.program.stop();
      } else if (lineEnd >= 0) this.#deliver();
    }
  }

  #deliver(): void {
    const line = Buffer.concat(this.#pieces).toString();
    [this.#pieces, this.#bytes] = [[], 0];
    try {
      this.onmessage?.(deserializeMessage(line));
    } catch {
      // Many servers log to standard output, between their messages.
      this.#log.write(Buffer.from(line));
    }
  }

  #exitReason({ exitCode, signal, blocked }: CommandResult): string {
    this.#log.close();
    const said = oneLine(this.#log.text.slice(-LAST_WORDS), LAST_WORDS);
    return `it ended with ${signal ?? `exit code ${exitCode}`}.${said && ` It printed: ${said}`}${sandboxHint(blocked)}`;
  }
}
