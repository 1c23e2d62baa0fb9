import * as z from "zod";

/** What a run may do to the user's repository. Without these it only reads it. */
export const gitSettings = {
  commit: z.boolean(),
  worktree: z.boolean(),
};
