import * as z from "zod";
import { Budget, Goal } from "../goal/goal.ts";
import { event } from "./envelope.ts";
import { StoredSettings } from "./lifecycle.ts";

/** What a user does to a run as a whole. */
export const steeringEvents = [
  /** The pursuit starts over from the files as they are, with a new baseline and a new plan. */
  event("goal.edited", { goal: Goal }),
  /** A follow-up: `text` is added to the objective. The worker hears it as a message of the user's. */
  event("goal.extended", { text: z.string() }),
  /** The user has given the goal up. Only a resume that names the run takes it up again. */
  event("goal.cleared", {}),
  event("terms.changed", { budget: Budget, settings: StoredSettings }),
  /** `text` tells the model of the run `from`. `said` is what the user said there, which compactions put back. */
  event("context.carried", { from: z.string(), text: z.string(), said: z.array(z.string()) }),
  /** The workspace is a fresh checkout, whose files are `from`. With the run's work on top, they become `tree`. */
  event("checkout.adopted", { from: z.string(), tree: z.string(), conflicts: z.array(z.string()) }),
  event("compaction.requested", {}),
] as const;
