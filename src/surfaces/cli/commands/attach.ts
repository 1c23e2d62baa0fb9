import * as client from "../../../client/index.ts";
import { fold } from "../../../schema/fold/state.ts";
import { line } from "../../text/line.ts";
import { standingLines } from "../../text/standing.ts";
import type { Invocation } from "../action.ts";
import { Display } from "../display.ts";
import { EXIT_CODES } from "../exit-codes.ts";
import { print, printJson } from "../print.ts";
import { statusLines } from "./status.ts";

/** Shows how a run stands, then follows it. Leaving changes nothing; staying gives the run's exit code. */
export async function attach({ here, args, flags }: Invocation<{ run?: string }>): Promise<number> {
  const id = client.find(here, flags.run ?? args[0]);
  const observed = client.status(id);
  let { state } = observed;
  const isLive = observed.status === "running" || observed.status === "waiting";
  const leaving = new AbortController();
  process.on("SIGINT", () => leaving.abort());
  process.stdout.on("error", () => leaving.abort());
  if (!flags.json) {
    const hint = line(`Ctrl+C leaves it running. Steer it with: untildone say --run ${id} "…"\n`, "quiet");
    print(isLive ? [...standingLines(observed), hint] : statusLines(observed));
  }

  const display = flags.json ? undefined : new Display(process.stdout, state);
  const answers = !flags.json && process.stdin.isTTY === true && process.stdout.isTTY === true;
  try {
    for await (const update of client.subscribe(id, { after: state.seq, answers, signal: leaving.signal })) {
      if (!("event" in update)) continue;
      state = fold(state, update.event);
      if (display) display.show(update.event, state);
      else printJson(update.event);
    }
  } finally {
    display?.close();
  }

  if (state.ending) return EXIT_CODES[state.ending.outcome];
  if (leaving.signal.aborted) {
    print([line(`Run ${id} goes on. Pause it with: untildone pause ${id}`)], process.stderr);
    return 0;
  }
  if (isLive)
    print([line(`The run's process died. Go on with: untildone resume ${id}`, "bad")], process.stderr);
  return EXIT_CODES.failed;
}
