import * as z from "zod";
import { UsageError } from "../../src/util/errors.ts";
import { Scratch } from "../script.ts";
import type { Task } from "./task.ts";

/** The full machine, and the inner loop alone. */
export const ARMS = ["run", "exec"] as const;
export type Arm = (typeof ARMS)[number];

const Status = z.object({
  status: z.string(),
  reason: z.string().optional(),
  spent: z.object({ steps: z.number(), tokens: z.number(), cost: z.number().nullable() }),
});

export interface Attempt extends z.infer<typeof Status> {
  arm: Arm;
  solved: boolean;
  /** It exited with 0, which a script that called it would take for success. */
  claimed: boolean;
}

/** Gives one arm a fresh copy of the task under `parent`, and has the judge look at what it leaves. */
export async function attempt(task: Task, arm: Arm, flags: string[], parent: string): Promise<Attempt> {
  const scratch = new Scratch(`${task.name}-${arm}`, parent);
  task.copyTo(scratch.workspace);
  if (await task.isSolvedIn(scratch.workspace))
    throw new UsageError(`The judge of ${task.name} passes before any work is done, so it measures nothing.`);

  const { exitCode, stderr } = await scratch.read([
    arm,
    ...flags,
    "--",
    arm === "run" ? task.goalFile : task.prompt,
  ]);
  if (exitCode === 2) throw new UsageError(`${task.name}: ${stderr}`);
  const status = Status.parse(JSON.parse((await scratch.read(["status", "--json"])).stdout));
  // A bad key or a dead server says nothing about the model, and would score every task as unsolved.
  if (status.status === "failed" && status.spent.steps === 0)
    throw new UsageError(`${task.name}: ${status.reason}`);
  return { ...status, arm, solved: await task.isSolvedIn(scratch.workspace), claimed: exitCode === 0 };
}
