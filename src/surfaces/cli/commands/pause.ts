import * as client from "../../../client/index.ts";
import { statusReport } from "../../../schema/status.ts";
import { line } from "../../text/line.ts";
import { endingLines } from "../../text/summary.ts";
import type { Invocation } from "../action.ts";
import { print, printJson } from "../print.ts";

export async function pause({ here, args, flags }: Invocation<{ run?: string }>): Promise<void> {
  const id = client.find(here, flags.run ?? args[0]);
  const hadEnded = client.status(id).state.ending !== null;
  const observed = await client.pause(id);
  if (flags.json) printJson(statusReport(observed));
  else print([...(hadEnded ? [line(`Run ${id} had already ended.`)] : []), ...endingLines(observed.state)]);
}
