import { setup } from "xstate";
import type { Fold } from "./attempt.ts";
import { type PhaseEvent, placeholders, rethrow } from "./phase.ts";

/** One turn of a run with no goal: the worker acts until it replies. Its final states are named for outcomes. */
export const conversationMachine = setup({
  types: {} as { input: Fold; context: { fold: Fold }; events: PhaseEvent },
  actors: placeholders("act", "hooks", "compact", "wait", "outOfTime"),
  guards: { "asked to compact": ({ context }) => context.fold.state.compaction === "due" },
}).createMachine({
  id: "conversation",
  context: ({ input }) => ({ fold: input }),
  initial: "working",
  states: {
    working: {
      initial: "start",
      states: {
        start: { always: [{ guard: "asked to compact", target: "onlyCompact" }, { target: "act" }] },
        act: {
          invoke: { src: "act" },
          on: {
            replied: "hooks",
            crowded: "compact",
            budget: "#conversation.exhausted",
            looping: "#conversation.stalled",
          },
        },
        hooks: {
          invoke: { src: "hooks" },
          on: { accepted: "#conversation.replied", objected: "act" },
        },
        compact: {
          invoke: { src: "compact" },
          on: { compacted: "act" },
        },
        onlyCompact: {
          invoke: { src: "compact" },
          on: { compacted: "#conversation.replied" },
        },
        previous: { type: "history" },
      },
      on: { OUTAGE: "waiting" },
    },
    waiting: {
      invoke: { src: "wait" },
      on: { over: "working.previous" },
    },
    outOfTime: {
      invoke: { src: "outOfTime" },
      on: { spent: "exhausted" },
    },
    replied: { type: "final" },
    exhausted: { type: "final" },
    stalled: { type: "final" },
  },
  on: { OUT_OF_TIME: ".outOfTime", "*": { actions: rethrow } },
});
