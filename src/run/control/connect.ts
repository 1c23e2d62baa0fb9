import { once } from "node:events";
import { connect, type Socket } from "node:net";
import * as z from "zod";
import type { RunFolder } from "../../store/run-folder.ts";
import { ERROR_CODES, request, ServerMessage } from "../../util/json-rpc.ts";
import { atAddress, onLine, StreamedText, writeLine } from "./socket.ts";

/** A connection carries one call. */
const ID = 1;

/** A process of release 0.1.0 may still be at work. It understands a JSON-RPC request, and answers in these forms. */
const OldAnswer = z
  .discriminatedUnion("type", [
    z.object({ type: z.literal("accepted") }),
    z.object({ type: z.literal("refused"), reason: z.string() }),
    StreamedText.extend({ type: z.literal("text") }),
  ])
  .transform((answer): ServerMessage => {
    if (answer.type === "text") return request("text", answer);
    if (answer.type === "accepted") return { jsonrpc: "2.0", id: ID, result: null };
    return { jsonrpc: "2.0", id: ID, error: { code: ERROR_CODES.refused, message: answer.reason } };
  });

const Incoming = z.union([ServerMessage, OldAnswer]);

interface Listeners {
  /** With no `refusal`, the call has been served. */
  onAnswer?(refusal?: string): void;
  onText?(piece: StreamedText): void;
}

/** Makes a call on a run's socket. Undefined if nothing listens there. */
export async function call(
  folder: RunFolder,
  method: string,
  params: unknown,
  { onAnswer, onText }: Listeners,
): Promise<Socket | undefined> {
  const socket = await atAddress(folder.socket, async (address) => {
    const opening = connect(address);
    await once(opening, "connect");
    return opening;
  }).catch(() => undefined);
  if (!socket) return undefined;
  onLine(socket, (line) => {
    try {
      const message = Incoming.parse(JSON.parse(line));
      if (!("method" in message))
        onAnswer?.("error" in message ? refusalOf(message.error, method) : undefined);
      else if (message.method === "text") onText?.(StreamedText.parse(message.params));
    } catch {
      // A line that a dying process cut short.
      socket.destroy();
    }
  });
  writeLine(socket, request(method, params, ID));
  return socket;
}

function refusalOf({ code, message }: { code: number; message: string }, method: string): string {
  return code === ERROR_CODES.method
    ? `The run's process does not know "${method}". Pause it, and resume it to upgrade it.`
    : message;
}
