import { findGoalFirst } from "../../../client/index.ts";
import { publish } from "../../report/pull-request.ts";
import { pullRequestLines } from "../../text/delivery.ts";
import type { Invocation } from "../action.ts";
import { EXIT_CODES } from "../exit-codes.ts";
import { print, printJson, printWarning } from "../print.ts";

export async function pr({ here, args, flags }: Invocation<{ draft?: boolean }>): Promise<number> {
  const run = findGoalFirst(here, args[0]);
  const opened = await publish(run, { draft: flags.draft, onWarning: printWarning });
  const { url, branch, base, commit, draft, created, proof, left_out } = opened;
  if (flags.json)
    printJson({ run, url, branch, base, commit, draft, created, proven: proof?.passed ?? false, left_out });
  else print(pullRequestLines(opened));
  return proof?.passed === false && !flags.draft ? EXIT_CODES.failed : 0;
}
