import { assign, fromPromise, setup } from "xstate";
import { isCrowded } from "../agent/context/size.ts";
import { Outage } from "../agent/worker.ts";
import type { Outcome } from "../schema/events/lifecycle.ts";
import type { RunState } from "../schema/fold/state.ts";
import { Paused } from "../util/interruptions.ts";
import { spentBudget, spentLimits } from "./budget.ts";
import { blockedBy, isStalled, itemTurns, looksMet, needsFreshStart, rollbackTarget } from "./standing.ts";
import { planNeedsRoom } from "./turn.ts";

/** Each effect gives the journal's fold as it left it. The runtime provides the real ones. */
const effect = fromPromise<RunState>(() => Promise.reject(new Error("The effect was not provided.")));

const parts = setup({
  types: {} as {
    input: RunState;
    context: { run: RunState; error?: unknown };
    output: { outcome: Outcome; error?: unknown };
  },
  actors: {
    prepare: effect,
    plan: effect,
    act: effect,
    verify: effect,
    prove: effect,
    rollBack: effect,
    startAfresh: effect,
    turnItem: effect,
    compact: effect,
    wait: effect,
  },
  actions: {
    keepState: assign({ run: ({ event }) => event.output }),
    keepError: assign({ error: ({ event }) => event.error }),
  },
  guards: {
    isOutage: ({ event }) => event.error instanceof Outage,
    isPause: ({ event }) => event.error instanceof Paused,
    mustWait: ({ context: { run } }) => run.waiting !== null,
    planNeedsRoom: ({ context: { run } }) => planNeedsRoom(run),
    midPlan: ({ context: { run } }) => run.stage === "planning",
    midAct: ({ context: { run } }) => run.stage === "acting",
    midVerify: ({ context: { run } }) => run.stage === "verifying",
    needsBaseline: ({ context: { run } }) => run.renewal !== null && !spentLimits(run).includes("time"),
    itemTurns: ({ context: { run } }) => run.renewal === null && itemTurns(run),
    isProven: ({ context: { run } }) => run.proof !== null,
    looksMet: ({ context: { run } }) => run.renewal === null && looksMet(run),
    isBlocked: ({ context: { run } }) => blockedBy(run) !== undefined,
    isPastItsBest: ({ context: { run } }) => rollbackTarget(run) !== undefined,
    needsFreshStart: ({ context: { run } }) => needsFreshStart(run),
    budgetSpent: ({ context: { run } }) => spentBudget(run) !== undefined,
    isStalled: ({ context: { run } }) => isStalled(run),
    isCrowded: ({ context: { run } }) => isCrowded(run),
    needsPlan: ({ context: { run } }) => !run.planned,
  },
});

/** Where an effect leads. Any of them may have to wait, be paused, or fail. */
function leadsTo(target: string) {
  return {
    onDone: { target, actions: "keepState" },
    onError: [
      { guard: "isOutage", target: "waiting" },
      { guard: "isPause", target: "paused", actions: "keepError" },
      { target: "failed", actions: "keepError" },
    ],
  } as const;
}

function end(outcome: Outcome) {
  return { type: "final", output: outcome } as const;
}

/** The only place that decides what a run does next. It boots from the journal's fold, wherever that stopped. */
export const machine = parts.createMachine({
  id: "goal",
  context: ({ input }) => ({ run: input }),
  initial: "prepare",
  states: {
    prepare: { invoke: { src: "prepare", ...leadsTo("decide") } },
    plan: { invoke: { src: "plan", ...leadsTo("decide") } },
    act: { invoke: { src: "act", ...leadsTo("verify") } },
    verify: { invoke: { src: "verify", ...leadsTo("decide") } },
    prove: { invoke: { src: "prove", ...leadsTo("decide") } },
    rollback: { invoke: { src: "rollBack", ...leadsTo("decide") } },
    restart: { invoke: { src: "startAfresh", ...leadsTo("decide") } },
    item: { invoke: { src: "turnItem", ...leadsTo("decide") } },
    compact: { invoke: { src: "compact", ...leadsTo("decide") } },
    waiting: { invoke: { src: "wait", ...leadsTo("decide") } },

    // The first rule that holds wins.
    decide: {
      always: [
        { guard: "mustWait", target: "waiting" },
        { guard: "planNeedsRoom", target: "compact" },
        { guard: "midPlan", target: "plan" },
        { guard: "midAct", target: "act" },
        { guard: "midVerify", target: "verify" },
        { guard: "needsBaseline", target: "prepare" },
        { guard: "itemTurns", target: "item" },
        { guard: "isProven", target: "done" },
        { guard: "looksMet", target: "prove" },
        { guard: "isBlocked", target: "blocked" },
        { guard: "isPastItsBest", target: "rollback" },
        { guard: "budgetSpent", target: "exhausted" },
        { guard: "isStalled", target: "stalled" },
        { guard: "needsFreshStart", target: "restart" },
        { guard: "isCrowded", target: "compact" },
        { guard: "needsPlan", target: "plan" },
        { target: "act" },
      ],
    },

    done: end("done"),
    blocked: end("blocked"),
    exhausted: end("exhausted"),
    stalled: end("stalled"),
    paused: end("paused"),
    failed: end("failed"),
  },
  output: ({ context, event }) => ({ outcome: event.output as Outcome, error: context.error }),
});
