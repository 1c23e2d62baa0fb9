// A job is an ordinary run, so the user can answer it or resume it without its batch.

import * as client from "../client/index.ts";
import { excessOf, limitsIn, mostOf, sumOf, used } from "../schema/batch/spend.ts";
import type { Budget } from "../schema/goal/goal.ts";
import type { Observed } from "../schema/status.ts";
import { UsageError } from "../util/errors.ts";
import { shellWord } from "../util/format.ts";
import { BatchFolder } from "./folder.ts";
import { type BatchView, type JobView, listBatches, type Membership, outcomeOf } from "./view.ts";

/** The batches of this machine, with what their jobs have done since the batch last saw them. */
export function currentBatches(): BatchView[] {
  return listBatches().map(upToDate);
}

/** The job that a run is, or would have been had it started. */
export function jobOfRun(run: string): Membership | undefined {
  for (const { batch, file, temporal, jobs } of listBatches()) {
    const job = jobs.find((job) => job.run === run);
    if (job) return { batch: { batch, file, temporal }, job };
  }
  return undefined;
}

/** As `client.say`, and a blocked job of a local batch goes on too, on what the batch has left. */
export function sayTo(run: string, text: string): Promise<Observed> {
  const batch = jobOfRun(run)?.batch;
  if (!batch || batch.temporal) return client.say(run, text);
  return client.say(run, text, () => ({ settings: {}, overrides: { budget: budgetLeft(batch.batch, run) } }));
}

function upToDate(batch: BatchView): BatchView {
  if (batch.temporal) return batch;
  const jobs = batch.jobs.map((job) => resumedByHand(batch, job) ?? job);
  if (jobs.every((job, at) => job === batch.jobs[at])) return batch;
  const gains = jobs.map(({ spent }, at) => excessOf(spent, batch.jobs[at]?.spent ?? spent));
  const statuses = new Set([batch, ...jobs].map(({ status }) => status));
  const status = (["running", "crashed"] as const).find((one) => statuses.has(one)) ?? outcomeOf(jobs);
  return { ...batch, jobs, status, spent: sumOf([batch.spent, ...gains]) };
}

function resumedByHand({ file }: BatchView, job: JobView): JobView | undefined {
  if (job.status === "done" || job.status === "running") return undefined;
  const { state, status } = observed(job.run) ?? {};
  if (!state || !status || state.spent.seconds <= job.spent.seconds) return undefined;
  const spent = mostOf(job.spent, state.spent);
  if (status === "running" || status === "waiting")
    return { ...job, status: "running", spent, reason: undefined };
  if (status !== "done" && status !== "replied")
    return { ...job, status, spent, reason: state.ending?.reason };
  return { ...job, status: "done", spent, reason: `To make its branch: untildone batch ${shellWord(file)}` };
}

/** A damaged journal is its own run's trouble, and not the list's. */
export function observed(run: string): Observed | undefined {
  try {
    return client.exists(run) ? client.status(run) : undefined;
  } catch (error) {
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}

/** The run's own limits, lowered to what the other jobs have neither spent nor been promised. */
function budgetLeft(id: string, run: string): Budget {
  const folder = new BatchFolder(id);
  const record = folder.record();
  if (!record) return {};
  const own = client.status(run).state;
  const others = [...folder.standings(record)].flatMap(([other, { status, spent, share }]) => {
    if (other === run) return [];
    const now = status === "done" ? undefined : observed(other);
    const promised = status === "running" ? share : now && !now.state.ending ? now.state.budget : undefined;
    return { spent: mostOf(spent, now?.state.spent ?? spent), promised };
  });
  const limits = limitsIn(record.budget).map(([limit, total]) => {
    const taken = others.map(({ spent, promised }) => Math.max(used(spent, limit), promised?.[limit] ?? 0));
    const left = taken.reduce((rest, amount) => rest - amount, total);
    if (left <= used(own.spent, limit)) {
      throw new UsageError(
        `Its batch has no ${limit} to spare. Raise the budget, and type: untildone batch ${shellWord(record.file)}`,
      );
    }
    return [limit, Math.min(left, own.budget[limit] ?? left)];
  });
  return Object.fromEntries(limits);
}
