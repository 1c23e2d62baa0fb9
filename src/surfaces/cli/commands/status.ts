import * as client from "../../../client/index.ts";
import { awaited } from "../../../schema/fold/approvals.ts";
import { type Observed, statusReport } from "../../../schema/status.ts";
import { nextAfterEnding } from "../../../schema/test-change-wording.ts";
import type { Line } from "../../text/line.ts";
import { standingLines } from "../../text/standing.ts";
import { field } from "../../text/summary.ts";
import type { Invocation } from "../action.ts";
import { print, printJson } from "../print.ts";

export function status({ here, args, flags }: Invocation): void {
  const observed = client.status(client.findNewest(here, args[0]));
  if (flags.json) printJson(statusReport(observed));
  else print(statusLines(observed));
}

export function statusLines(observed: Observed): Line[] {
  const { state, status } = observed;
  const verb = status === "crashed" ? "resume" : awaited(state) ? "approve --run" : "attach";
  const next = nextAfterEnding(state) ?? `untildone ${verb} ${state.id}`;
  return [...standingLines(observed), field("Next", next, "strong")];
}
