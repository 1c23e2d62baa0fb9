import { findRun } from "../../../client/stored/catalog.ts";
import { isLive } from "../../../run/status.ts";
import { EMPTY_STATE, fold } from "../../../schema/fold/state.ts";
import { followJournal } from "../../../store/follow.ts";
import { narrate } from "../../text/narrate.ts";
import { spelledOut } from "../../text/plain.ts";
import type { Invocation } from "../action.ts";
import { print } from "../print.ts";

export async function log({ here, args, flags }: Invocation<{ follow?: boolean }>): Promise<void> {
  const folder = findRun(here, args[0]);
  const goesOn = (): boolean => flags.follow === true && process.stdout.writable && isLive(folder);
  let state = EMPTY_STATE;
  for await (const { event, line } of followJournal(folder.journal, goesOn)) {
    if (flags.json) {
      process.stdout.write(`${spelledOut(line)}\n`);
    } else {
      state = fold(state, event);
      print(narrate(event, state));
    }
  }
}
