import * as z from "zod";
import { event } from "./envelope.ts";

const pushed = {
  branch: z.string(),
  commit: z.string(),
  /** The branch that the pull request asks to change, and its commit on which the run's work was put. */
  base_branch: z.string(),
  base: z.string(),
  /** The git tree of `base` with the run's work. `commit` also has what others have pushed to the branch. */
  work: z.string(),
};
export type Pushed = z.infer<z.ZodObject<typeof pushed>>;

/** What the user has had done with a run's work, after the run. */
export const deliveryEvents = [
  event("branch.pushed", pushed),
  /** It has been opened, or brought up to date. */
  event("pull_request.saved", { url: z.string(), draft: z.boolean() }),
  /** The run's changes from the event `since` on have been undone. */
  event("changes.undone", { since: z.number() }),
] as const;
