import * as z from "zod";
import { event } from "./envelope.ts";
import { ProtectedChange, Verdict } from "./verification.ts";

/** A change to a protected file that stays, and on whose word. An `addition` needs nobody's. */
export const KeptChange = z.object({
  path: z.string(),
  what: z.enum(["changed", "deleted", "added", "renamed"]),
  /** The new path of a renamed file. */
  to: z.string().optional(),
  by: z.enum(["user", "review", "addition"]),
  reason: z.string(),
  /** The tests that no longer run under their names because of it. */
  removed_tests: z.array(z.string()),
});
export type KeptChange = z.infer<typeof KeptChange>;

/** A change that waits for a review. `mark` tells its content from any other. */
export const PendingChange = z.object({
  ...ProtectedChange.shape,
  mark: z.string(),
  to: z.string().optional(),
});
export type PendingChange = z.infer<typeof PendingChange>;

export const testChangeEvents = [
  /** What the model has been told is protected. */
  event("protection.described", { brief: z.string() }),
  /**
   * The round is not over until a review has ruled on `changes`. `verdict` is what the checks say with them, and
   * `effects` is what running the starting tests showed. `disputed` are all the paths that need a ruling.
   */
  event("ruling.requested", {
    verdict: Verdict,
    changes: z.array(PendingChange),
    disputed: z.array(z.string()),
    effects: z.array(z.string()),
  }),
  /** The review allows these of the changes. Those that it has not allowed when it finishes are refused. */
  event("changes.allowed", { paths: z.array(z.string()), reason: z.string() }),
  /** Every protected change in `tree` is one of these. `removed_tests` went with the source that they were made from. */
  event("changes.kept", {
    /** Null after a rollback, whose tree has yet to be accounted for. */
    tree: z.string().nullable(),
    changes: z.array(KeptChange),
    removed_tests: z.array(z.string()),
  }),
  /** For checks that cannot run in a copy, the workspace goes from `from` to `tree`, which has the starting tests. Null ends that. */
  event("tests.swapped", { swap: z.object({ from: z.string(), tree: z.string() }).nullable() }),
  /** The work does not hold together without changes that nobody allowed, so the files went from `from` to `tree`. */
  event("work.withdrawn", { from: z.string(), tree: z.string() }),
  /** The user has allowed these paths since they were put back, and the work on them is in place again. */
  event("work.reapplied", { paths: z.array(z.string()) }),
  /** These fixtures are rewritten by the tests themselves. */
  event("fixtures.rewritten", { paths: z.array(z.string()) }),
] as const;
