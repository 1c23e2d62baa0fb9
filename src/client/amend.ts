import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { atRest } from "../run/at-rest.ts";
import { observe } from "../run/status.ts";
import type { NewEvent } from "../schema/events/event.ts";
import { withoutDrafted } from "../schema/goal/goal.ts";
import type { GoalEdit } from "../schema/request.ts";
import { RunFolder } from "../store/run-folder.ts";
import { UsageError } from "../util/errors.ts";
import { resume, type Terms } from "./detach.ts";
import { notAnswering, PATIENCE_MS, RETRY_MS } from "./send.ts";
import { pause } from "./steer.ts";

const HANDING_OVER = "Paused for a moment, to go on in the background with your changes.";

/** Changes a run's budget or settings, on the record. A run that was at work goes on under the new ones. */
export async function changeTerms(run: string, terms: Terms): Promise<void> {
  const event = await termsEvent(run, terms);
  const { budget, settings } = observe(new RunFolder(run)).state;
  if (!isSame([event.budget, event.settings], [budget, settings])) await amend(run, [event]);
}

/** Records the user's edit, after which the run takes a new baseline. False if the edit changes nothing. */
export async function edit(run: string, here: string, asked: GoalEdit): Promise<boolean> {
  const { editGoal } = await import("../run/goal/edit.ts");
  const { state, status } = observe(new RunFolder(run));
  if (!state.goal || status === "done")
    throw new UsageError(`Run ${run} has no goal left to edit. Start a new one.`);
  const { goal, budget } = await editGoal(here, state.goal, asked);
  const terms = await termsEvent(run, { settings: {}, overrides: { budget } });
  const events: NewEvent[] = [
    ...(isSame(goal, withoutDrafted(state.goal)) ? [] : [{ type: "goal.edited", goal } as const]),
    ...(isSame(terms.budget, state.budget) ? [] : [terms]),
  ];
  if (events.length > 0) await amend(run, events);
  return events.length > 0;
}

/** Ends the pursuit. The files, the journal and the snapshots all stay. */
export async function clear(run: string): Promise<void> {
  await pause(run, "The goal was cleared.");
  await recordAtRest(run, [{ type: "goal.cleared" }]);
}

/** Adds a warning to the record of a run that has ended. */
export function warn(run: string, message: string): Promise<boolean> {
  return atRest(new RunFolder(run), (journal) => journal.record({ type: "run.warned", message }));
}

/** Checked as a resume would be, so that a mistake does not stop a run that is working. */
async function termsEvent(run: string, terms: Terms): Promise<Extract<NewEvent, { type: "terms.changed" }>> {
  const { checkRequest } = await import("../run/opening.ts");
  const folder = new RunFolder(run);
  const { firstEvent } = await checkRequest(folder, { kind: "resume", ...terms });
  const resumed = firstEvent(observe(folder).state);
  if (resumed.type !== "run.resumed") throw new Error(`A resume began with ${resumed.type}.`);
  return { type: "terms.changed", budget: resumed.budget, settings: resumed.settings };
}

/** A process is built around its terms, so they change between two processes. */
async function amend(run: string, events: NewEvent[]): Promise<void> {
  const { status } = observe(new RunFolder(run));
  const wasAtWork = status === "running" || status === "waiting";
  const stopped = wasAtWork ? await pause(run, HANDING_OVER, { handover: true }) : undefined;
  if (stopped?.status === "done") throw new UsageError(`Run ${run} has just met its goal as it stood.`);
  await recordAtRest(run, events);
  if (wasAtWork) await resume(run, undefined, { attended: true });
}

async function recordAtRest(run: string, events: NewEvent[]): Promise<void> {
  const folder = new RunFolder(run);
  const deadline = performance.now() + PATIENCE_MS;
  // A process keeps its lock for a moment after its last event.
  while (!(await atRest(folder, (journal) => events.map((event) => journal.record(event))))) {
    if (performance.now() > deadline) throw notAnswering(folder);
    await sleep(RETRY_MS);
  }
}

/** As stored, where a key that is undefined is absent. */
function isSame(one: object, other: object): boolean {
  return isDeepStrictEqual(JSON.parse(JSON.stringify(one)), JSON.parse(JSON.stringify(other)));
}
