import type { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { atRest, endAbruptly } from "../run/at-rest.ts";
import { call } from "../run/control/connect.ts";
import { type Method, type Params, serveRequest } from "../run/control/requests.ts";
import { RunFolder } from "../store/run-folder.ts";
import { UsageError } from "../util/errors.ts";
import { isLocked } from "../util/lock.ts";

export const PATIENCE_MS = 20_000;
export const RETRY_MS = 25;

/**
 * Has a request served: by the run's process, or here if it has none. Once this returns, what the
 * request recorded is on disk. Throws a `UsageError` if it is refused.
 */
export async function send<Name extends Method>(
  run: string,
  method: Name,
  params: Params<Name>,
): Promise<void> {
  const folder = new RunFolder(run);
  const deadline = performance.now() + PATIENCE_MS;
  // A process that is starting or ending holds the lock and does not listen.
  while (performance.now() < deadline) {
    if (await (isLocked(folder.lock) ? sendLive : serveHere)(folder, method, params)) return;
    await sleep(RETRY_MS);
  }
  throw notAnswering(folder);
}

async function sendLive(folder: RunFolder, method: string, params: unknown): Promise<boolean> {
  let socket: Socket | undefined;
  const answer = await new Promise<{ refusal?: string } | undefined>((resolve, reject) => {
    call(folder, method, params, { onAnswer: (refusal) => resolve({ refusal }) }).then((opened) => {
      socket = opened;
      if (!socket) return resolve(undefined);
      socket
        .on("close", () => resolve(undefined))
        .setTimeout(PATIENCE_MS, () => reject(notAnswering(folder)));
    }, reject);
  }).finally(() => socket?.destroy());
  if (answer?.refusal !== undefined) throw new UsageError(answer.refusal);
  return answer !== undefined;
}

function serveHere<Name extends Method>(
  folder: RunFolder,
  method: Name,
  params: Params<Name>,
): Promise<boolean> {
  return atRest(folder, (journal) => {
    const pause = (reason: string): void => endAbruptly(journal, "paused", reason);
    serveRequest({ journal, pause }, method, params);
  });
}

export function notAnswering({ id }: RunFolder): UsageError {
  return new UsageError(
    `Run ${id} does not answer: its process may be stopped or hung. Find the process with: untildone status ${id}`,
  );
}
