import * as client from "../../../client/index.ts";
import { isFleetRun } from "../../../client/job/leftovers.ts";
import { batchFilesByRun } from "../../../fleet/view.ts";
import { messageOf, UsageError } from "../../../util/errors.ts";
import { shellWord } from "../../../util/format.ts";
import { line } from "../../text/line.ts";
import type { Invocation } from "../action.ts";
import { EXIT_CODES } from "../exit-codes.ts";
import { print, printJson } from "../print.ts";

/** Newest first: of two crashed runs in one workspace, only one can work there. */
export async function resumeAll({ args, flags }: Invocation<object>): Promise<number> {
  if (args.length > 0 || Object.keys(flags).some((flag) => !["all", "detach", "json"].includes(flag)))
    throw new UsageError(
      "resume --all takes no run and no settings. Change one run with: untildone resume RUN",
    );
  const { runs, unreadable } = client.list();
  for (const why of unreadable) print([line(why, "warning")], process.stderr);
  const crashed = runs.filter(({ status, state }) => status === "crashed" && !isFleetRun(state));
  if (crashed.length === 0 && !flags.json) print([line("No run has crashed.")]);

  let code = 0;
  const batches = batchFilesByRun();
  for (const { id, workspace } of crashed.map(({ state }) => state)) {
    const file = batches.get(id);
    if (file) {
      // Only its batch knows whether the job is still wanted, and what it may spend.
      const advice = `Run ${id} is a batch's. To go on, with the same flags: untildone batch ${shellWord(file)}`;
      print([line(advice, "warning")], process.stderr);
      continue;
    }
    const reason = await client.revive(id).catch(messageOf);
    if (reason) code = EXIT_CODES.failed;
    if (flags.json) printJson({ run: id, workspace, resumed: !reason, reason });
    else if (reason) print([line(`Could not resume ${id}: ${reason}`, "bad")], process.stderr);
    else print([line(`Resumed ${id} in ${workspace}`)]);
  }
  return code;
}
