import * as client from "../../../client/index.ts";
import { JournalReader } from "../../../client/journal.ts";
import { EMPTY_STATE, fold } from "../../../schema/fold/state.ts";
import { narrate } from "../../text/narrate.ts";
import { spelledOut } from "../../text/plain.ts";
import type { Invocation } from "../action.ts";
import { print } from "../print.ts";

export async function log({ here, args, flags }: Invocation<{ follow?: boolean }>): Promise<void> {
  const run = client.findNewest(here, args[0]);
  const goesOn = (): boolean => flags.follow === true && process.stdout.writable && client.isAtWork(run);
  let state = EMPTY_STATE;
  for await (const { event, line } of new JournalReader(run).follow(goesOn)) {
    if (flags.json) {
      process.stdout.write(`${spelledOut(line)}\n`);
    } else {
      state = fold(state, event);
      print(narrate(event, state));
    }
  }
}
