import { assign, setup } from "xstate";
import type { RunState } from "../schema/fold/state.ts";
import { type PhaseEvent, placeholders } from "./phase.ts";

/** How the machine reads the journal's fold. It keeps no facts of its own, so a kill loses none. */
export interface Fold {
  readonly state: RunState;
}

/**
 * One line of work on a goal. Each state runs the phase of its name, and the phase's result, which `results.ts`
 * works out from the fold, names the transition.
 */
export const attemptMachine = setup({
  types: {} as {
    input: Fold;
    context: { fold: Fold; ending?: PhaseEvent };
    events: PhaseEvent;
    output: PhaseEvent;
  },
  actors: placeholders(
    "baseline",
    "plan",
    "act",
    "verify",
    "review",
    "prove",
    "compact",
    "rollback",
    "restart",
    "item",
    "wait",
    "outOfTime",
  ),
  actions: { keepEnding: assign({ ending: ({ event }) => event }) },
  guards: {
    "in an outage": ({ context }) => context.fold.state.waiting !== null,
    "in a plan": ({ context }) => context.fold.state.stage === "planning",
    "in a round": ({ context }) => context.fold.state.stage === "acting",
    "after a round": ({ context }) => context.fold.state.stage === "verifying",
  },
}).createMachine({
  id: "attempt",
  context: ({ input }) => ({ fold: input }),
  initial: "working",
  states: {
    working: {
      initial: "resume",
      states: {
        // Entered only at start-up, to go on wherever the last process stopped.
        resume: {
          always: [
            { guard: "in an outage", target: "#attempt.waiting" },
            { guard: "in a plan", target: "plan" },
            { guard: "in a round", target: "act" },
            { guard: "after a round", target: "verify" },
            { target: "baseline" },
          ],
        },
        baseline: {
          invoke: { src: "baseline" },
          on: { passed: "review", failed: "compact", worse: "rollback" },
        },
        plan: {
          invoke: { src: "plan" },
          on: { planned: "act", unfinished: "compact" },
        },
        act: {
          invoke: { src: "act" },
          on: { finished: "verify" },
        },
        verify: {
          invoke: { src: "verify" },
          on: { passed: "review", needsRuling: "review", failed: "compact", worse: "rollback" },
        },
        // It does nothing if no review is due. A finding changes the checks, so it leads to a new baseline.
        review: {
          invoke: { src: "review" },
          on: { passed: "prove", ruled: "verify", failed: "compact", worse: "rollback" },
        },
        prove: {
          invoke: { src: "prove" },
          on: { proven: "#attempt.proven", failed: "compact", worse: "rollback" },
        },
        // Every way back to the worker leads through here. It does nothing if the context has room.
        compact: {
          invoke: { src: "compact" },
          on: {
            ready: "act",
            needsPlan: "plan",
            split: "#attempt.split",
            crowded: { target: "compact", reenter: true },
          },
        },
        // It does nothing if the files are the best so far.
        rollback: {
          invoke: { src: "rollback" },
          on: {
            passed: "review",
            failed: "compact",
            stuck: "restart",
            spent: "#attempt.exhausted",
            stalled: "#attempt.stalled",
          },
        },
        restart: {
          invoke: { src: "restart" },
          on: { cleared: "plan" },
        },
        item: {
          invoke: { src: "item" },
          on: { started: "compact" },
        },
        previous: { type: "history", target: "resume" },
      },
      // These mean the same after any phase.
      on: {
        changed: ".baseline",
        needsReview: ".review",
        nextItem: ".item",
        halfApplied: ".rollback",
        spent: ".rollback",
        stalled: ".rollback",
        blocked: "blocked",
        OUTAGE: "waiting",
      },
    },
    waiting: {
      invoke: { src: "wait" },
      on: { over: "working.previous" },
    },
    // The round in hand is still verified: the work may just have been finished.
    outOfTime: {
      invoke: { src: "outOfTime" },
      on: { finished: "working.verify", spent: "working.rollback" },
    },
    proven: { type: "final", output: { type: "proven" } },
    blocked: { type: "final", output: { type: "blocked" } },
    exhausted: { type: "final", output: { type: "exhausted" } },
    stalled: { type: "final", output: { type: "stalled" } },
    // The run goes on with several attempts, each in a machine like this one.
    split: { type: "final", output: { type: "split" } },
    interrupted: { type: "final", entry: "keepEnding" },
  },
  on: {
    OUT_OF_TIME: ".outOfTime",
    // A pause or a failure is the whole run's concern, so it is passed up as it is.
    "*": ".interrupted",
  },
  output: ({ context, event }) => context.ending ?? (event.output as PhaseEvent),
});
