import type { Budget } from "../../schema/goal/goal.ts";
import type { Settings } from "../../schema/settings/schema.ts";
import { UsageError } from "../../util/errors.ts";

/** A single run only warns of a limit that its agent cannot count. In a batch nobody would read that warning. */
export async function refuseUncountable(settings: Settings, budget: Budget): Promise<void> {
  if (settings.agent === undefined) return;
  const { chooseAgent } = await import("../../agent/outside/choose.ts");
  const { name, reports } = await chooseAgent(settings.agent, settings);
  const limit = (["cost", "tokens"] as const).find(
    (limit) => budget[limit] !== undefined && !reports.includes(limit),
  );
  if (!limit) return;
  throw new UsageError(
    `${name} does not report its ${limit}, so that limit would not hold. Limit time or rounds instead, with --fresh if the batch has been started.`,
  );
}
