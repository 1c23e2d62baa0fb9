import { setup } from "xstate";
import type { ReviewEnd } from "../schema/events/review.ts";
import { type PhaseEvent, placeholders, rethrow } from "./phase.ts";

/** A review that the `budget` stops stays open, and goes on if the run is resumed with more. */
export type ReviewStop = ReviewEnd | "budget";

/** One review's conversation, for as long as its copy of the files lasts. An interruption is the attempt's to deal with. */
export const reviewMachine = setup({
  types: {} as { events: PhaseEvent },
  actors: placeholders("inspect", "compact"),
}).createMachine({
  id: "review",
  initial: "inspect",
  states: {
    inspect: {
      invoke: { src: "inspect" },
      on: { crowded: "compact", replied: "replied", "step-limit": "step-limit", budget: "budget" },
    },
    compact: { invoke: { src: "compact" }, on: { compacted: "inspect" } },
    replied: { type: "final" },
    "step-limit": { type: "final" },
    budget: { type: "final" },
  },
  on: { "*": { actions: rethrow } },
});
