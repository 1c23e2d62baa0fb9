import { setTimeout as sleep } from "node:timers/promises";
import { observe } from "../run/status.ts";
import type { Observed } from "../schema/status.ts";
import { RunFolder } from "../store/run-folder.ts";
import { messageOf, UsageError } from "../util/errors.ts";
import { shellWord } from "../util/format.ts";
import { resume, type Terms } from "./detach.ts";
import { send } from "./send.ts";
import { wasCleared } from "./stored/catalog.ts";

const POLL_MS = 25;

/**
 * Gives the model `text` at its next step, whenever that is. A blocked run that was working in the
 * background takes it as the answer, and goes on there. So does any other, if `termsToGoOn` is given.
 */
export async function say(run: string, text: string, termsToGoOn?: () => Terms): Promise<Observed> {
  const folder = new RunFolder(run);
  const before = observe(folder);
  if (before.state.isCleared) throw wasCleared(run);
  if (before.status === "done") {
    throw new UsageError(
      `Run ${run} is done, so nothing was said. To add this to its goal and go on: untildone resume ${run} --say ${shellWord(text)}`,
    );
  }
  await send(run, "say", { text });
  const { state, status } = observe(folder);
  if (status === "blocked" && (state.supervised || termsToGoOn)) {
    try {
      await resume(run, termsToGoOn?.());
    } catch (error) {
      throw new UsageError(`Your answer is kept, but run ${run} could not go on. ${messageOf(error)}`);
    }
  }
  return observe(folder);
}

/** Returns once the run has ended. A crashed run is marked as paused, so that nothing restarts it. */
export async function pause(
  run: string,
  reason = "Paused on request.",
  { handover = false } = {},
): Promise<Observed> {
  const folder = new RunFolder(run);
  // Asked again each time, in case the process dies before it has paused.
  while (!observe(folder).state.ending) {
    await send(run, "pause", { reason, handover });
    await sleep(POLL_MS);
  }
  return observe(folder);
}
