import { bash } from "./bash.ts";
import { edit } from "./edit.ts";
import { glob } from "./glob.ts";
import { grep } from "./grep.ts";
import { readFile } from "./read-file.ts";
import { reportBlocked } from "./report-blocked.ts";
import type { Tool } from "./tool.ts";
import { updatePlan } from "./update-plan.ts";
import { write } from "./write.ts";

/** For the work itself. A program may put its own in their place. */
export const WORK_TOOLS: readonly Tool[] = [readFile, glob, grep, edit, write, bash];

/** For the pursuit of a goal, whatever the work is. */
export const GOAL_TOOLS: readonly Tool[] = [updatePlan, reportBlocked];
