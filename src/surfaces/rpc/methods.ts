import { resolve } from "node:path";
import * as z from "zod";
import * as client from "../../client/index.ts";
import { sayTo } from "../../fleet/by-hand.ts";
import { findQuestion } from "../../schema/answering.ts";
import { RunEvent } from "../../schema/events/event.ts";
import type { Answer } from "../../schema/events/tool-use.ts";
import type { GoalSource } from "../../schema/goal/source.ts";
import { GoalSpec } from "../../schema/goal/spec.ts";
import { Settings } from "../../schema/settings/schema.ts";
import { UsageError } from "../../util/errors.ts";
import { workspaceAt } from "../../util/folders.ts";
import { type Caller, method } from "./method.ts";
import { RunStatus, statusFor } from "./status.ts";

export const OnRun = z.strictObject({ run: z.string().min(1).describe("an id, or its prefix") });

const terms = { ...GoalSpec.shape, settings: Settings.optional() };

const Start = z.strictObject({
  workspace: z.string().optional().describe("by default, the server's folder"),
  objective: z.string().optional(),
  goal_file: z.string().optional(),
  ...terms,
});

const Answering = OnRun.extend({
  id: z.string().optional().describe("of the approval, where a run has several open"),
  always: z.boolean().optional().describe("for the rest of the run"),
  reason: z.string().optional().describe("for the model"),
});

/** All that a program can ask. docs/reference/app-server.md gets its table from here. */
export const METHODS = {
  start: method({
    description: "Start a goal in the background. Give one of objective and goal_file.",
    params: Start,
    result: RunStatus,
    async serve({ workspace: folder = ".", objective, goal_file, settings = {}, ...overrides }, caller) {
      const workspace = workspaceAt(resolve(caller.here, folder));
      const source = sourceOf(objective, goal_file);
      const run = await client.start({ kind: "goal", workspace, source, settings, overrides });
      return statusFor(client.status(run));
    },
  }),
  resume: method({
    description: "Go on with a run in the background. A budget sets new totals.",
    params: OnRun.extend(terms),
    result: RunStatus,
    inOrder: true,
    async serve({ run, settings = {}, ...overrides }, caller) {
      const id = client.find(caller.here, run);
      await client.resume(id, { settings, overrides });
      return statusFor(client.status(id));
    },
  }),
  list: method({
    description: "List the runs of a workspace, or all on this machine, newest first.",
    params: z.strictObject({ workspace: z.string().optional() }),
    result: z.object({ runs: z.array(RunStatus), unreadable: z.array(z.string()) }),
    serve({ workspace }, caller) {
      const { runs, unreadable } = client.list(workspace && workspaceAt(resolve(caller.here, workspace)));
      return { runs: runs.map(statusFor), unreadable };
    },
  }),
  status: method({
    description: "Say how a run stands.",
    params: OnRun,
    result: RunStatus,
    serve: ({ run }, caller) => statusFor(client.status(client.find(caller.here, run))),
  }),
  subscribe: method({
    description: "Be notified of a run's events and streamed text, over any number of resumes.",
    params: OnRun.extend({
      after: z.int().min(0).default(0).describe("begin after the event with this seq"),
      answers: z.boolean().default(false).describe("a person is here, so the run may wait for approval"),
    }),
    result: RunStatus,
    inOrder: true,
    serve({ run, after, answers }, caller) {
      const observed = client.status(client.find(caller.here, run));
      const { id, seq } = observed.state;
      if (after > seq) throw new UsageError(`Run ${id} has ${seq} events, so none comes after ${after}.`);
      caller.subscriptions.open(observed.state, { after, answers }, caller.answered);
      return statusFor(observed);
    },
  }),
  unsubscribe: method({
    description: "End a subscription.",
    params: OnRun,
    result: z.object({}),
    inOrder: true,
    serve({ run }, { here, subscriptions }) {
      subscriptions.close(client.find(here, run));
      return {};
    },
  }),
  say: method({
    description: "Tell the model something at its next step, or answer a blocked run.",
    params: OnRun.extend({ text: z.string() }),
    result: RunStatus,
    inOrder: true,
    serve: async ({ run, text }, caller) => statusFor(await sayTo(client.find(caller.here, run), text)),
  }),
  pause: method({
    description: "Stop a run, so that it can be resumed. Answers once it has stopped.",
    params: OnRun,
    result: RunStatus,
    inOrder: true,
    serve: async ({ run }, caller) => statusFor(await client.pause(client.find(caller.here, run))),
  }),
  approve: method({
    description: "Let a run do what it has asked.",
    params: Answering,
    result: RunStatus,
    inOrder: true,
    serve: (params, caller) => answer("approved", params, caller),
  }),
  deny: method({
    description: "Refuse what a run has asked.",
    params: Answering,
    result: RunStatus,
    inOrder: true,
    serve: (params, caller) => answer("denied", params, caller),
  }),
};

/** What a subscriber is sent, by the name of the method. */
export const NOTIFICATIONS = {
  event: RunEvent,
  text: z.object({ run: z.string(), text: z.string() }).describe("a piece of the reply that is coming"),
  idle: RunStatus.describe("the run has no process, and all of its events have been sent"),
  lost: z.object({ run: z.string(), reason: z.string() }).describe("the run can no longer be read"),
};

function sourceOf(objective: string | undefined, file: string | undefined): GoalSource {
  if (objective !== undefined && file === undefined) return { objective };
  if (file !== undefined && objective === undefined) return { file };
  throw new UsageError('start needs one of "objective" and "goal_file".');
}

async function answer(answer: Answer, params: z.infer<typeof Answering>, caller: Caller): Promise<RunStatus> {
  const run = client.find(caller.here, params.run);
  const { id } = findQuestion(client.status(run).state, params.id);
  await client.send(run, "answer", {
    id,
    answer,
    scope: params.always ? "run" : "once",
    note: params.reason,
  });
  return statusFor(client.status(run));
}
