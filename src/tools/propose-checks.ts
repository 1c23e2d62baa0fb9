import * as z from "zod";
import { listOf } from "../util/validate.ts";
import { type Tool, type ToolContext, tool } from "./tool.ts";

const Proposal = z.strictObject({
  checks: listOf(
    z.preprocess(
      (check) => (typeof check === "string" ? { run: check } : check),
      z.object({ run: z.string().trim().min(1), name: z.string().trim().min(1).optional() }),
    ),
  ).refine((checks) => checks.length > 0, "give at least one command"),
  files: z
    .preprocess(
      (files) =>
        files && !Array.isArray(files)
          ? Object.entries(files).map(([path, content]) => ({ path, content }))
          : files,
      z.array(z.object({ path: z.string().min(1), content: z.string() })),
    )
    .optional(),
  reason: z.string().optional().describe("what is wrong, if anything"),
});
export type Proposal = z.output<typeof Proposal>;

const DESCRIPTIONS = {
  worker:
    "Add test files, and commands that fail before the work and pass once the goal is met. Replaces your earlier ones.",
  review: "Add findings: commands that fail on the work as it is, their new files, and the reason.",
};

/** Trying a draft takes checks, copies and approvals, so the runtime supplies that part. */
export function proposeChecks(
  draft: (proposal: Proposal, context: ToolContext) => Promise<string>,
  caller: keyof typeof DESCRIPTIONS = "worker",
): Tool<Proposal> {
  return tool({
    name: "propose_checks",
    description: DESCRIPTIONS[caller],
    effect: "note",
    schema: Proposal,
    summarize: ({ checks }) => checks.map(({ run }) => run).join("; "),
    run: draft,
  });
}
