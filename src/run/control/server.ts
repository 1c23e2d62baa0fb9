import { once } from "node:events";
import { chmodSync, rmSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import * as z from "zod";
import type { Audience } from "../../phases/approvals/audience.ts";
import { messageOf } from "../../util/errors.ts";
import { type RpcMethod, request, respond } from "../../util/json-rpc.ts";
import type { Steered } from "./requests.ts";
import { REQUESTS } from "./requests.ts";
import { atAddress, onLine, writeLine } from "./socket.ts";

/** A watcher this far behind misses streamed text. It loses nothing: the whole reply is in the journal. */
const MAX_UNSENT_BYTES = 256 * 1024;

const Watch = z.object({ answers: z.boolean() });

/** A live run's socket. It lies in the run's folder, which only its owner can enter. */
export class ControlServer {
  readonly #server = createServer((socket) => this.#accept(socket));
  readonly #connections = new Set<Socket>();
  readonly #watchers = new Set<Socket>();

  constructor(
    private readonly run: Steered,
    private readonly audience: Audience,
  ) {}

  /** A run that cannot listen goes on, and says so. */
  async listen(): Promise<void> {
    const { journal } = this.run;
    const path = journal.folder.socket;
    try {
      rmSync(path, { force: true });
      await atAddress(path, (address) => once(this.#server.listen(address), "listening"));
      chmodSync(path, 0o600);
      // Such as a connection that found no free descriptor. Its caller tries again.
      this.#server.on("error", () => {});
    } catch (error) {
      const message = `Other terminals cannot steer this run, because its socket failed: ${messageOf(error)}`;
      journal.record({ type: "run.warned", message });
    }
  }

  stream(text: string): void {
    for (const socket of this.#watchers) {
      if (socket.writableLength < MAX_UNSENT_BYTES)
        writeLine(socket, request("text", { text, after: this.run.journal.state.seq }));
    }
  }

  close(): void {
    this.#server.close();
    for (const socket of this.#connections) socket.destroy();
    rmSync(this.run.journal.folder.socket, { force: true });
  }

  #accept(socket: Socket): void {
    this.#connections.add(socket);
    socket.on("close", () => this.#connections.delete(socket));
    const watch: RpcMethod<Steered, typeof Watch> = {
      params: Watch,
      serve: ({ answers }) => this.#watch(socket, answers),
    };
    onLine(socket, async (line) => {
      const response = await respond(line, { ...REQUESTS, watch }, this.run);
      if (response) writeLine(socket, response);
    });
  }

  #watch(socket: Socket, answers: boolean): void {
    this.#watchers.add(socket);
    socket.on("close", () => this.#watchers.delete(socket));
    if (answers) socket.on("close", this.audience.join());
  }
}
