import { assign, raise, setup } from "xstate";
import type { Outcome } from "../schema/events/lifecycle.ts";
import { attemptMachine, type Fold } from "./attempt.ts";
import { errorOf, type PhaseEvent, placeholders } from "./phase.ts";

export interface End {
  outcome: Outcome;
  /** What paused the run, or made it fail. */
  error?: unknown;
}

/** One process's pursuit of a goal, from the journal's fold to an outcome. */
export const runMachine = setup({
  types: {} as {
    input: Fold;
    context: { fold: Fold; error?: unknown };
    events: PhaseEvent;
    output: End;
  },
  actors: { ...placeholders("prepare", "race", "merge", "close"), attempt: attemptMachine },
  actions: {
    keepError: assign({
      error: ({ event }) => errorOf(event),
    }),
  },
}).createMachine({
  id: "run",
  context: ({ input }) => ({ fold: input }),
  initial: "preparing",
  states: {
    preparing: {
      invoke: { src: "prepare" },
      // With no time left, the attempt still closes what the last process left open.
      on: { prepared: "working", racing: "racing", OUT_OF_TIME: "working" },
    },
    working: {
      invoke: {
        src: "attempt",
        input: ({ context }) => context.fold,
        onDone: { actions: raise(({ event }) => event.output) },
      },
      on: {
        proven: "closing",
        exhausted: "exhausted",
        blocked: "blocked",
        stalled: "stalled",
        split: "racing",
      },
    },
    racing: {
      invoke: { src: "race" },
      on: { decided: "merging" },
    },
    // The winner's work is verified and proven again in the workspace, with whatever the user did meanwhile.
    merging: {
      invoke: { src: "merge" },
      on: { proven: "working", exhausted: "exhausted", blocked: "blocked", stalled: "stalled" },
    },
    // Only the files that were proven may be left.
    closing: {
      invoke: { src: "close" },
      on: { unchanged: "done", changed: "working" },
    },
    done: { type: "final", output: "done" },
    exhausted: { type: "final", output: "exhausted" },
    blocked: { type: "final", output: "blocked" },
    stalled: { type: "final", output: "stalled" },
    paused: { type: "final", output: "paused", entry: "keepError" },
    failed: { type: "final", output: "failed", entry: "keepError" },
  },
  on: { PAUSE: ".paused", "*": ".failed" },
  output: ({ context, event }) => ({ outcome: event.output as Outcome, error: context.error }),
});
