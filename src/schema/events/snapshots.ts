import * as z from "zod";
import { event } from "./envelope.ts";

/** A run's own checkout of the user's repository. */
export const Worktree = z.object({
  /** The folder in which the run was started. */
  origin: z.string(),
  /** The top of the checkout. The workspace is this, or a folder in it. */
  root: z.string(),
  branch: z.string(),
  /** The commit at which the branch starts. */
  base: z.string(),
});
export type Worktree = z.infer<typeof Worktree>;

export const snapshotEvents = () =>
  [
    event("snapshot.taken", {
      tree: z.string(),
      why: z.enum(["start", "verify", "end", "resume", "restore"]),
    }),
    /** `from` holds the files as they were, and `tree` is what they become. */
    event("restore.started", { tree: z.string(), from: z.string(), by: z.enum(["user", "untildone"]) }),
    event("restore.finished", { tree: z.string() }),
    /** The run has been brought from another machine, and its files put in a new worktree. */
    event("run.moved", { workspace: z.string(), worktree: Worktree }),
    /** The branch on which the run works from now on. */
    event("branch.adopted", { branch: z.string() }),
    /** The commit has been written, and HEAD is about to move to it. `left_out` could not be parted from the user's work. */
    event("commit.started", { commit: z.string(), tree: z.string(), left_out: z.array(z.string()) }),
    event("commit.finished", { commit: z.string(), subject: z.string() }),
    /** HEAD never reached the commit that was started. */
    event("commit.dropped", {}),
  ] as const;
