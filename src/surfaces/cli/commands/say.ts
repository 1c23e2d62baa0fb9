import * as client from "../../../client/index.ts";
import { sayTo } from "../../../fleet/by-hand.ts";
import { statusReport } from "../../../schema/status.ts";
import { line } from "../../text/line.ts";
import { field } from "../../text/summary.ts";
import type { Invocation } from "../action.ts";
import { print, printJson } from "../print.ts";

export async function say({ here, args, flags }: Invocation<{ run?: string }>): Promise<void> {
  const id = client.find(here, flags.run);
  const before = client.status(id);
  const observed = await sayTo(id, args.join(" "));
  const { state, status } = observed;
  if (flags.json) printJson(statusReport(observed));
  else if (state.pid !== before.state.pid && before.state.ending)
    print([
      line(`Run ${id} has your answer, and goes on.`),
      field("Next", `untildone attach ${id}`, "strong"),
    ]);
  else if (status === "running" || status === "waiting")
    print([line(`The model of run ${id} gets it at its next step.`)]);
  else {
    const next = status === "exhausted" ? state.ending?.next : undefined;
    print([
      line(`Run ${id} is not running (${status}). Its model gets this when it goes on.`),
      field("Next", next ?? `untildone resume ${id}`, "strong"),
    ]);
  }
}
