import * as z from "zod";
import { Check } from "../goal/goal.ts";
import { event } from "./envelope.ts";

export const TestCounts = z.object({
  passed: z.number(),
  failed: z.number(),
  skipped: z.number(),
  /** Tests that ran before and have vanished or are now skipped. They count as failing. */
  missing: z.number(),
  /** What the score counts: passing tests that the model did not add, and flaky ones whatever they did. */
  scored: z.number(),
  /** Failing tests that are flaky. */
  flaky: z.number(),
  /** Failing tests that `known_failing` excuses. */
  known_failing: z.number().optional(),
});
export type TestCounts = z.infer<typeof TestCounts>;

export const CheckResult = z.object({
  name: z.string(),
  passed: z.boolean(),
  /** Null when the check was killed, did not run, or is hidden. */
  exit_code: z.number().nullable(),
  seconds: z.number(),
  /** The result in a few words. */
  summary: z.string(),
  /** What the model is shown of a failure. */
  digest: z.string(),
  /** Of a hidden check: whether it has run on this tree, or waits for the others to pass. */
  hidden: z.enum(["ran", "waiting"]).optional(),
  tests: TestCounts.optional(),
  /** The first few tests that passed before and do not now, and how many there are. */
  broken: z.array(z.string()).optional(),
  broken_count: z.number().optional(),
  /** The titles of the failing tests, if they are few and all failed at the baseline too. */
  never_passed: z.array(z.string()).optional(),
  diagnostics: z.number().optional(),
  /** `gap` is how far the value is from its target, as a share of the target. It is `noisy` if samples differ. */
  metric: z.object({ value: z.number(), gap: z.number(), noisy: z.literal(true).optional() }).optional(),
});
export type CheckResult = z.infer<typeof CheckResult>;

/** What the checks said of one tree. `ledger` names the stored per-test results. */
export const Verdict = z.object({
  tree: z.string(),
  passed: z.boolean(),
  results: z.array(CheckResult),
  ledger: z.string(),
  /** Only the tests that failed before were run, so the rest of the results are of an earlier tree. */
  partial: z.literal(true).optional(),
});
export type Verdict = z.infer<typeof Verdict>;

/** The verdict alone, out of an event that carries one. */
export function verdictOf({ tree, passed, results, ledger, partial }: Verdict): Verdict {
  return { tree, passed, results, ledger, ...(partial && { partial }) };
}

export const ProtectedChange = z.object({
  path: z.string(),
  what: z.enum(["changed", "deleted", "added"]),
  why: z.string(),
});
export type ProtectedChange = z.infer<typeof ProtectedChange>;

export const verificationEvents = [
  /** `start` names the stored survey of ignored files and dependencies. */
  event("start.surveyed", { start: z.string() }),
  /** `in_place` is why a fresh copy cannot serve for the proof. `byproducts` are files that the checks write. */
  event("proof.planned", {
    in_place: z.string().nullable(),
    /** Names the stored results of the baseline, if a copy of the start has yet to be held against them. */
    trial: z.string().optional(),
    byproducts: z.array(z.string()),
    reference: z.string(),
  }),
  event("copy.tried", { in_place: z.string().nullable() }),
  event("baseline.finished", { ...Verdict.shape, renewed: z.boolean() }),
  event("proof.finished", {
    ...Verdict.shape,
    receipt: z.string().optional(),
    caveats: z.array(z.string()),
    /** The goal was met when there were no reviews, so proving it again needs none. */
    predates_review: z.literal(true).optional(),
  }),
  /** These files changed after the proof, so the checks must run again. */
  event("proof.outdated", { paths: z.array(z.string()) }),
  event("flaky.found", { check: z.string(), tests: z.array(z.string()) }),
  event("protection.refused", { path: z.string() }),
  /** `saved` is the snapshot that holds what was put back. */
  event("protection.enforced", {
    breaches: z.array(ProtectedChange),
    saved: z.string(),
    reason: z.string().optional(),
  }),
  /** The user changed these files. `reference` is the tree against which protected files are held from now on. */
  event("changes.adopted", {
    paths: z.array(z.string()),
    protected: z.array(z.string()),
    reference: z.string(),
  }),
  event("checks.drafted", {
    checks: z.array(Check),
    files: z.array(z.string()),
    reference: z.string(),
    reason: z.string().optional(),
  }),
] as const;
