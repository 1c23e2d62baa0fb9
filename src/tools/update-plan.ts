import * as z from "zod";
import { PlanStep } from "../schema/events/pursuit.ts";
import { maySplit } from "../schema/fold/goal.ts";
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
    milestones: z
      .array(z.string().trim().min(1).max(MAX_STEP_LENGTH))
      .max(MAX_STEPS)
      .optional()
      .describe("parts of a very large goal"),
  }),
  summarize: ({ steps }) => plural(steps.length, "step"),
  run({ steps, notes, milestones = [] }, { recorder }) {
    const isSplit = milestones.length > 1 && maySplit(recorder.state);
    if (isSplit) recorder.record({ type: "milestones.planned", milestones });
    recorder.record({ type: "plan.updated", steps, notes });
    if (isSplit) return "The milestones are saved. Each is now planned and done in turn, in a fresh context.";
    return milestones.length > 0
      ? "The plan is saved, without milestones: this work is not split."
      : "The plan is saved.";
  },
});
