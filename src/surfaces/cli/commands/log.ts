import { EMPTY_STATE, fold } from "../../../events/fold/state.ts";
import { findRun } from "../../../runtime/catalog.ts";
import { followJournal } from "../../../store/follow.ts";
import { isLocked } from "../../../store/lock.ts";
import { narrate } from "../../text/narrate.ts";
import type { Invocation } from "../action.ts";
import { print } from "../print.ts";

export async function log({ here, args, flags }: Invocation<{ follow?: boolean }>): Promise<void> {
  const folder = findRun(here, args[0]);
  const isLive = (): boolean => flags.follow === true && process.stdout.writable && isLocked(folder.lock);
  let state = EMPTY_STATE;
  for await (const { event, line } of followJournal(folder.journal, isLive)) {
    if (flags.json) {
      process.stdout.write(`${line}\n`);
    } else {
      state = fold(state, event);
      print(narrate(event, state));
    }
  }
}
