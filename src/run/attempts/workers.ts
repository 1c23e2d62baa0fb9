import { stillHolding } from "../../model/resumed-settings.ts";
import { WorkerSettings } from "../../schema/events/attempts.ts";
import { settingsOf } from "../../schema/fold/attempts.ts";
import { Agent } from "../../schema/settings/agent.ts";
import type { Settings } from "../../schema/settings/schema.ts";
import { type Choice, chooseWorker } from "../worker/choose-worker.ts";

/** The workers that `attempt_with` names. A model with no provider in its name is on the run's own server. */
export function namedWorkers(settings: Settings, workspace: string): Promise<WorkerSettings[]> {
  return Promise.all(
    (settings.attempt_with ?? []).map(async (name) => {
      if (Agent.safeParse(name).success) return { agent: name };
      const { agent, ...server } = await stillHolding(settings, { model: name }, workspace);
      return WorkerSettings.parse({ ...server, model: name });
    }),
  );
}

/** A run that names only its attempts' workers has the first of them draft its checks. */
export async function withOwnWorker(settings: Settings, workspace: string): Promise<Settings> {
  if (settings.model !== undefined || settings.agent !== undefined) return settings;
  const [first] = await namedWorkers(settings, workspace);
  return { ...settings, ...first };
}

/** The run's own worker, once every attempt's is known to work too. The cost limit is one that holds for all. */
export async function chooseWorkers(settings: Settings, workspace: string): Promise<Choice> {
  const own = await chooseWorker(settings, workspace);
  const named = await namedWorkers(settings, workspace);
  const others = await Promise.all(
    named.map((worker) => chooseWorker(settingsOf(worker, settings), workspace)),
  );
  return {
    ...own,
    costLimit: (asked, stored) =>
      others.reduce((limit, other) => other.costLimit(asked, limit), own.costLimit(asked, stored)),
  };
}
