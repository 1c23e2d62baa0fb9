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
  /** For a batch's job: the branch that gets the proven work. The worktree and its own branch are then removed. */
  result_branch: z.string().optional(),
});
export type Worktree = z.infer<typeof Worktree>;

/**
 * Who changed files: a file `tool` or a `command` of the worker's (hooks count as commands), whoever wrote while a
 * `check` ran, our `protection` putting files back, the `user` while nothing of ours ran, or someone `unknown`.
 */
export const Author = z.enum(["tool", "command", "check", "protection", "user", "unknown"]);
export type Author = z.infer<typeof Author>;

export const snapshotEvents = [
  event("snapshot.taken", {
    tree: z.string(),
    why: z.enum(["start", "verify", "end", "resume", "restore"]),
    /** The repository's HEAD, the first time that it has one. */
    head: z.string().optional(),
  }),
  /** The workspace went from one snapshot to the next. */
  event("files.changed", { from: z.string(), tree: z.string(), by: Author }),
  /** Later snapshots hold these files, and folders that end in "/", as they were last stored. */
  event("output.unstored", { paths: z.array(z.string()) }),
  /** The repository's HEAD went from one commit to another. */
  event("head.moved", { from: z.string(), to: z.string(), by: z.enum(["user", "run"]) }),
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
