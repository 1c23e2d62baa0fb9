import { type CommitOptions, commitRun } from "../../../client/delivery/commit.ts";
import { findGoalFirst } from "../../../client/index.ts";
import { committedLines } from "../../text/delivery.ts";
import type { Invocation } from "../action.ts";
import { EXIT_CODES } from "../exit-codes.ts";
import { print, printJson } from "../print.ts";

export async function commit({ here, args, flags }: Invocation<CommitOptions>): Promise<number> {
  const run = findGoalFirst(here, args[0]);
  const committed = await commitRun(run, flags);
  if (flags.json) printJson({ run, ...committed });
  else print(committedLines(committed));
  return committed.commit === null && committed.left_out.length > 0 ? EXIT_CODES.failed : 0;
}
