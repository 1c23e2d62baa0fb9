import { list as listRuns } from "../../../client/index.ts";
import { statusReport } from "../../../schema/status.ts";
import { line } from "../../text/line.ts";
import { listLines } from "../../text/standing.ts";
import type { Invocation } from "../action.ts";
import { print, printJson } from "../print.ts";

export function list({ here, flags }: Invocation<{ all?: boolean }>): void {
  const { runs, unreadable } = listRuns(flags.all ? undefined : here);
  for (const why of unreadable) print([line(why, "warning")], process.stderr);
  if (flags.json) printJson(runs.map(statusReport));
  else if (runs.length === 0)
    print([line(flags.all ? "No runs yet." : "No runs here. See the others with: untildone list --all")]);
  else print(listLines(runs, flags.all));
}
