import * as z from "zod";
import { tool } from "./tool.ts";

export const reportBlocked = tool({
  name: "report_blocked",
  description:
    "Stop and ask the user, when the goal cannot be met honestly: a test is wrong, or something you need is missing.",
  effect: "note",
  schema: z.strictObject({ reason: z.string().trim().min(1) }),
  summarize: ({ reason }) => reason,
  run({ reason }, { recorder }) {
    recorder.record({ type: "blocker.reported", reason });
    return "The user will be asked.";
  },
});
