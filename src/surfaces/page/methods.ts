import * as z from "zod";
import * as client from "../../client/index.ts";
import { currentBatches, jobOfRun } from "../../fleet/by-hand.ts";
import type { BatchView, Membership } from "../../fleet/view.ts";
import { LIMITS, spentLimits } from "../../schema/fold/budget.ts";
import type { RunState } from "../../schema/fold/state.ts";
import type { Budget } from "../../schema/goal/goal.ts";
import { BudgetSpec } from "../../schema/goal/spec.ts";
import { UsageError } from "../../util/errors.ts";
import { validate } from "../../util/validate.ts";
import { entriesBefore, viewOf } from "../replay/views.ts";
import type { Patch } from "../report/patch.ts";
import type { Stored } from "../report/report.ts";
import { cleaned, cleanerFor, filesBetween, patchOf, storedOf } from "../report/stored.ts";
import type { Trees } from "../report/tally.ts";
import { method } from "../rpc/method.ts";
import { METHODS, OnRun } from "../rpc/methods.ts";
import { RunStatus, statusFor } from "../rpc/status.ts";
import type { TranscriptEntry } from "../view/transcript.ts";
import type { View } from "../view/view.ts";
import type { Calls } from "./protocol.ts";

const { start, status, ...steering } = METHODS;

/** Those of `app-server` that it needs, and a few of its own. Page and server ship together, so these few may change. */
export const PAGE_METHODS = {
  ...steering,
  resume: method({
    description: "Go on with a run, under the totals that were typed into the page's form.",
    params: OnRun.extend({ budget: z.record(z.string(), z.string()) }),
    result: RunStatus,
    inOrder: true,
    async serve({ run, budget: typed }, { here }) {
      const id = client.find(here, run);
      await client.resume(id, {
        settings: {},
        overrides: { budget: budgetFor(client.status(id).state, typed) },
      });
      return statusFor(client.status(id));
    },
  }),
  extend: method({
    description: "Add to the goal of a run that is done, and go on with it.",
    params: OnRun.extend({ text: z.string() }),
    result: RunStatus,
    inOrder: true,
    async serve({ run, text }, { here }) {
      const id = client.find(here, run);
      if (text.trim() === "") throw new UsageError("There is nothing to add. Type what else you want done.");
      await client.resume(id, { settings: {}, overrides: {}, say: text, isFollowUp: true });
      return statusFor(client.status(id));
    },
  }),
  withdraw: method({
    description: "Take back an answer for the whole run.",
    params: OnRun.extend({ id: z.string() }),
    result: RunStatus,
    inOrder: true,
    async serve({ run, id }, { here }) {
      const found = client.find(here, run);
      await client.send(found, "withdraw", { id });
      return statusFor(client.status(found));
    },
  }),
  job: method({
    description: "Say which job of which batch a run is, if any.",
    params: OnRun,
    result: z.custom<Membership | null>(),
    serve: ({ run }) => jobOfRun(run) ?? null,
  }),
  view: method({
    description: "Reduce a run's events so far, so that a long run need not be sent.",
    params: OnRun,
    result: z.custom<View>(),
    serve: ({ run }, { here }) => viewOf(client.find(here, run)),
  }),
  earlier: method({
    description: "Give the entries of a transcript that come just before an event.",
    params: OnRun.extend({ before: z.int() }),
    result: z.custom<TranscriptEntry[]>(),
    serve: ({ run, before }, { here }) => entriesBefore(client.find(here, run), before),
  }),
  stored: method({
    description: "Say which tests and files have changed.",
    params: OnRun,
    result: z.custom<Stored>(),
    async serve({ run }, { here }) {
      const view = viewOf(client.find(here, run));
      return cleaned(await storedOf(view), await cleanerFor(view));
    },
  }),
  patch: method({
    description: "Give the diff of a round, or of the whole run.",
    params: OnRun.extend({ round: z.int().optional(), attempt: z.int().optional() }),
    result: z.custom<Patch>(),
    async serve({ run, round, attempt }, { here }) {
      const view = viewOf(client.find(here, run));
      const trees = await treesOf(view, round, attempt);
      return patchOf(view.run, trees, await filesBetween(view.run, trees), await cleanerFor(view));
    },
  }),
  batches: method({
    description: "List the batches of this machine, newest first.",
    params: z.strictObject({}),
    result: z.custom<BatchView[]>(),
    serve: () => currentBatches(),
  }),
} satisfies { [Name in keyof Calls]: { params: z.ZodType; result: z.ZodType<Calls[Name][1]> } };

/** Refuses totals under which the run would only end again. */
function budgetFor(state: RunState, typed: Record<string, string>): Budget {
  const budget = validate(BudgetSpec, typed, ([limit]) => `Max ${String(limit)}`);
  const problems = spentLimits({ ...state, budget: { ...state.budget, ...budget } }).map((limit) => {
    const { used, format } = LIMITS[limit];
    return `Max ${limit} is the total for the whole run, which has used ${format(used(state.spent))}. Give more than that.`;
  });
  if (problems.length > 0) throw new UsageError(problems.join("\n"));
  return budget;
}

/** A round that was never judged reaches to the next, or else to the newest files of its run or its attempt. */
async function treesOf(view: View, round: number | undefined, attempt: number | undefined): Promise<Trees> {
  const { run } = view;
  if (round === undefined) return [run.startTree, await client.newestTree(run.id)];
  const { rounds = [] } = (attempt ? view.histories[attempt - 1] : view) ?? {};
  const at = rounds.findLastIndex((one) => one.round === round);
  const [from, judged] = rounds[at]?.trees ?? [];
  if (from === undefined) throw new UsageError(`Round ${round} is not among the newest of run ${run.id}.`);
  const to = judged ?? rounds[at + 1]?.trees[0];
  if (to) return [from, to];
  return [from, attempt ? (run.race?.states[attempt - 1]?.tree ?? from) : await client.newestTree(run.id)];
}
