import { once } from "node:events";
import { connect, type Socket } from "node:net";
import type { RunFolder } from "../../store/run-folder.ts";
import { Answer, atAddress, onLine, writeLine } from "./wire.ts";

/** Makes a call on a run's socket. Undefined if nothing listens there. */
export async function call(
  folder: RunFolder,
  method: string,
  params: unknown,
  onAnswer: (answer: Answer) => void,
): Promise<Socket | undefined> {
  const socket = await atAddress(folder.socket, async (address) => {
    const opening = connect(address);
    await once(opening, "connect");
    return opening;
  }).catch(() => undefined);
  if (!socket) return undefined;
  onLine(socket, Answer, onAnswer);
  writeLine(socket, { method, params });
  return socket;
}
