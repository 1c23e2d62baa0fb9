import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import type { Socket } from "node:net";
import { basename, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import * as z from "zod";

/** macOS allows 103 bytes and Linux 107. Node cuts a longer path short without a word. */
const MAX_SOCKET_PATH_BYTES = 103;

/** A connection carries one call and its answer, a line of JSON each. After `watch`, streamed text follows. */
export const Call = z.object({ method: z.string(), params: z.unknown() });

export const Answer = z.discriminatedUnion("type", [
  z.object({ type: z.literal("accepted") }),
  z.object({ type: z.literal("refused"), reason: z.string() }),
  /** `after` is the `seq` of the newest event when the text came. */
  z.object({ type: z.literal("text"), text: z.string(), after: z.number() }),
]);
export type Answer = z.infer<typeof Answer>;

export function writeLine(socket: Socket, message: Answer | z.infer<typeof Call>): void {
  socket.write(`${JSON.stringify(message)}\n`);
}

/** Calls `listener` with each message. A peer that sends anything else is hung up on. */
export function onLine<T>(socket: Socket, schema: z.ZodType<T>, listener: (message: T) => void): void {
  const lines = createInterface({ input: socket });
  // `close` follows every error, and is all that either side needs.
  for (const emitter of [socket, lines]) emitter.on("error", () => {});
  lines.on("line", (line) => {
    try {
      listener(schema.parse(JSON.parse(line)));
    } catch {
      socket.destroy();
    }
  });
}

/** Gives `use` an address for the socket at `path`. One that lies too deep is reached through a passing link. */
export async function atAddress<T>(path: string, use: (address: string) => Promise<T>): Promise<T> {
  if (Buffer.byteLength(path) <= MAX_SOCKET_PATH_BYTES) return use(path);
  // Not `tmpdir()`, which may be as deep.
  const shallow = mkdtempSync("/tmp/untildone-link-");
  try {
    symlinkSync(dirname(path), join(shallow, "run"));
    return await use(join(shallow, "run", basename(path)));
  } finally {
    rmSync(shallow, { recursive: true, force: true });
  }
}
