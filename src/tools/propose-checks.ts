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
  reason: z.string().optional().describe("why, if revising"),
});
export type Proposal = z.output<typeof Proposal>;

/** Trying a draft takes checks, copies and approvals, so the runtime supplies that part. */
export function proposeChecks(
  draft: (proposal: Proposal, context: ToolContext) => Promise<string>,
): Tool<Proposal> {
  return tool({
    name: "propose_checks",
    description:
      "While planning: add test files, and commands that fail now and will pass once the goal is met.",
    effect: "note",
    schema: Proposal,
    summarize: ({ checks }) => checks.map(({ run }) => run).join("; "),
    run: draft,
  });
}
