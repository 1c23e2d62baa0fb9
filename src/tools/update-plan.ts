import * as z from "zod";
import { PlanStep } from "../schema/events/pursuit.ts";
import { plural } from "../util/format.ts";
import { tool } from "./tool.ts";

// Every compaction puts the plan and notes back whole, so they must stay small.
export const MAX_STEPS = 50;
export const MAX_STEP_LENGTH = 500;
const MAX_NOTES_LENGTH = 4000;

const Step = z.preprocess(
  (step) => (typeof step === "string" ? { text: step } : step),
  z.object({
    text: z.string().max(MAX_STEP_LENGTH),
    status: PlanStep.shape.status.default("todo"),
    question: z
      .string()
      .max(MAX_STEP_LENGTH)
      .optional()
      .describe("for the user, if blocked; go on with other steps"),
  }),
);

export const updatePlan = tool({
  name: "update_plan",
  description: "Set the whole plan. It and your notes are kept when older messages are dropped.",
  effect: "note",
  schema: z.strictObject({
    steps: z.array(Step).max(MAX_STEPS),
    notes: z
      .string()
      .max(MAX_NOTES_LENGTH)
      .optional()
      .describe("what you have learned; replaces earlier notes"),
  }),
  summarize: ({ steps }) => plural(steps.length, "step"),
  run({ steps, notes }, { recorder }) {
    recorder.record({ type: "plan.updated", steps, notes });
    return "The plan is saved.";
  },
});
