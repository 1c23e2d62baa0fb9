import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import type { Socket } from "node:net";
import { basename, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import * as z from "zod";

/** macOS allows 103 bytes and Linux 107. Node cuts a longer path short without a word. */
const MAX_SOCKET_PATH_BYTES = 103;

/** The notification that follows `watch`. `after` is the `seq` of the newest event when the text came. */
export const StreamedText = z.object({ text: z.string(), after: z.number() });
export type StreamedText = z.infer<typeof StreamedText>;

/** A run's socket carries JSON-RPC, a message a line. */
export function writeLine(socket: Socket, message: object): void {
  socket.write(`${JSON.stringify(message)}\n`);
}

export function onLine(socket: Socket, listener: (line: string) => void): void {
  const lines = createInterface({ input: socket });
  // `close` follows every error, and is all that either side needs.
  for (const emitter of [socket, lines]) emitter.on("error", () => {});
  lines.on("line", listener);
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
