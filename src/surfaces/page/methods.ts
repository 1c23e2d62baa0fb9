import * as z from "zod";
import * as client from "../../client/index.ts";
import { changedFiles } from "../../client/stored/span.ts";
import { type BatchView, listBatches } from "../../fleet/view.ts";
import { UsageError } from "../../util/errors.ts";
import { entriesBefore, viewOf } from "../replay/views.ts";
import type { Patch } from "../report/patch.ts";
import type { Stored } from "../report/report.ts";
import { cleaned, cleanerFor, patchOf, storedOf } from "../report/stored.ts";
import type { Trees } from "../report/tally.ts";
import { method } from "../rpc/method.ts";
import { METHODS, OnRun } from "../rpc/methods.ts";
import type { TranscriptEntry } from "../view/transcript.ts";
import type { View } from "../view/view.ts";
import type { Calls } from "./protocol.ts";

const { start, status, ...steering } = METHODS;

/** Those of `app-server` that it needs, and a few that only look. Page and server ship together, so these few may change. */
export const PAGE_METHODS = {
  ...steering,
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
    params: OnRun.extend({ round: z.int().optional() }),
    result: z.custom<Patch>(),
    async serve({ run, round }, { here }) {
      const view = viewOf(client.find(here, run));
      const trees = await treesOf(view, round);
      return patchOf(view.run, trees, await changedFiles(view.run, trees), await cleanerFor(view));
    },
  }),
  batches: method({
    description: "List the batches of this machine, newest first.",
    params: z.strictObject({}),
    result: z.custom<BatchView[]>(),
    serve: () => listBatches(),
  }),
} satisfies { [Name in keyof Calls]: { params: z.ZodType; result: z.ZodType<Calls[Name][1]> } };

/** A round that was never judged reaches to the next, or else to the files as they are, as the whole run does. */
async function treesOf({ run, rounds }: View, round: number | undefined): Promise<Trees> {
  if (round === undefined) return [run.startTree, await client.newestTree(run.id)];
  const at = rounds.findLastIndex((one) => one.round === round);
  const trees = rounds[at]?.trees;
  if (!trees) throw new UsageError(`Round ${round} is not among the newest of run ${run.id}.`);
  return [trees[0], trees[1] ?? rounds[at + 1]?.trees[0] ?? (await client.newestTree(run.id))];
}
