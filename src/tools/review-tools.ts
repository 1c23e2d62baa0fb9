// The tools that only a reviewer has. What they do takes checks, copies and protection, so the run supplies it.

import * as z from "zod";
import { plural } from "../util/format.ts";
import { listOf } from "../util/validate.ts";
import { type Tool, tool } from "./tool.ts";

const Text = z.string().trim().min(1);

const Allowance = z.strictObject({ paths: listOf(Text), reason: Text });
export type Allowance = z.output<typeof Allowance>;

const Withdrawal = z.strictObject({ name: Text, reason: Text });
export type Withdrawal = z.output<typeof Withdrawal>;

const Listing = z.strictObject({
  requirements: z
    .array(
      z.preprocess(
        (requirement) => (typeof requirement === "string" ? { text: requirement } : requirement),
        z.object({
          text: Text.max(300),
          check: z.string().nullish().describe("the name of the check that shows it, if one does"),
          test: z.string().nullish().describe("the test in that check"),
        }),
      ),
    )
    .max(60),
});
export type Listing = z.output<typeof Listing>;

export function allowTestChanges(allow: (allowance: Allowance) => Promise<string> | string): Tool<Allowance> {
  return tool({
    name: "allow_test_changes",
    description:
      "Accept the worker's changes to these protected paths, because the objective calls for them.",
    effect: "note",
    schema: Allowance,
    summarize: ({ paths }) => paths.join(", "),
    run: allow,
  });
}

export function withdrawFinding(withdraw: (withdrawal: Withdrawal) => Promise<string>): Tool<Withdrawal> {
  return tool({
    name: "withdraw_finding",
    description: "Remove a finding that is wrong, and its files.",
    effect: "note",
    schema: Withdrawal,
    summarize: ({ name }) => name,
    run: withdraw,
  });
}

export function listRequirements(list: (listing: Listing) => string): Tool<Listing> {
  return tool({
    name: "list_requirements",
    description:
      "Set the whole table for the user: each thing that they asked for, and the check that shows it.",
    effect: "note",
    schema: Listing,
    summarize: ({ requirements }) => plural(requirements.length, "requirement"),
    run: list,
  });
}
