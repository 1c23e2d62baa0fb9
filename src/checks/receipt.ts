import { readFileSync } from "node:fs";
import * as z from "zod";
import { KeptChange } from "../schema/events/test-changes.ts";
import { Goal } from "../schema/goal/goal.ts";
import { ReviewRecord, ReviewStatus } from "../schema/review-record.ts";
import { messageOf, UsageError } from "../util/errors.ts";
import { refuseNewer } from "../util/format-version.ts";
import { decodeKnownText } from "../util/text.ts";

export const RECEIPT_VERSION = 1;

/** The evidence of a met goal. It stands alone: `recheck` needs only this and the files. */
export const Receipt = z.object({
  v: z.literal(RECEIPT_VERSION),
  run: z.string(),
  time: z.string(),
  workspace: z.string(),
  tree: z.string(),
  goal: Goal,
  checks_by: z.array(z.string()),
  results: z.array(
    z.object({
      name: z.string(),
      summary: z.string(),
      seconds: z.number(),
      tests: z.array(
        z.object({
          id: z.string(),
          status: z.string(),
          flaky: z.boolean().optional(),
          /** Of a test whose name may differ in the next run, what it can be known by. */
          generated: z.object({ title: z.string(), file: z.string().optional() }).optional(),
        }),
      ),
    }),
  ),
  /** The hash of each protected file. */
  protected: z.record(z.string(), z.string()),
  proof: z.object({ where: z.enum(["fresh copy", "in place"]), dependencies: z.string().optional() }),
  weaknesses: z.array(z.string()),
  review: ReviewRecord.extend({ status: ReviewStatus }).optional(),
  /** Changes to files that the user freed. */
  allowed_changes: z.object({ files: z.array(z.string()), diff: z.string() }),
  /** Every change to a protected file that stays, with who allowed it and why. */
  test_changes: z.array(KeptChange).optional(),
  /** Doctests and generated tests that went with the source that they were made from. */
  removed_tests: z.array(z.string()).optional(),
  /** Changes that were undone. `saved` is the snapshot that holds them. */
  put_back: z.array(z.object({ path: z.string(), reason: z.string(), saved: z.string() })).optional(),
  worth_a_look: z.array(z.object({ path: z.string(), line: z.number(), text: z.string(), why: z.string() })),
});
export type Receipt = z.infer<typeof Receipt>;

export function readReceipt(path: string): Receipt {
  let json: { v?: unknown } | null;
  try {
    json = JSON.parse(decodeKnownText(readFileSync(path)));
  } catch (error) {
    throw new UsageError(`${path} is not a receipt: ${messageOf(error)}`);
  }
  refuseNewer(path, "receipt", json?.v, RECEIPT_VERSION);
  const { data, error } = Receipt.safeParse(json);
  if (data) return data;
  throw new UsageError(`${path} is not a receipt: "${error.issues[0]?.path.join(".")}" is missing or wrong.`);
}
