import { setup } from "xstate";
import { type PhaseEvent, placeholders, rethrow } from "./phase.ts";

export type SubagentEnd = "answered" | "empty" | "looping" | "spent" | "outOfSteps";

/** A subagent's job, within one call of the `task` tool. An interruption is the caller's to deal with. */
export const subagentMachine = setup({
  types: {} as { events: PhaseEvent },
  actors: placeholders("act", "hooks", "compact", "askToAnswer"),
}).createMachine({
  id: "subagent",
  initial: "act",
  states: {
    act: {
      invoke: { src: "act" },
      on: {
        replied: "hooks",
        crowded: "compact",
        lastStep: "askToAnswer",
        empty: "empty",
        looping: "looping",
        spent: "spent",
        outOfSteps: "outOfSteps",
      },
    },
    hooks: { invoke: { src: "hooks" }, on: { accepted: "answered", objected: "act" } },
    compact: { invoke: { src: "compact" }, on: { compacted: "act" } },
    askToAnswer: { invoke: { src: "askToAnswer" }, on: { asked: "act" } },
    answered: { type: "final" },
    empty: { type: "final" },
    looping: { type: "final" },
    spent: { type: "final" },
    outOfSteps: { type: "final" },
  },
  on: { "*": { actions: rethrow } },
});
