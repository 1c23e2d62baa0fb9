import { exists } from "../../client/index.ts";
import { type LocalRun, launch } from "../../client/launch.ts";
import type { RunEvent } from "../../schema/events/event.ts";
import type { RunState } from "../../schema/fold/state.ts";
import type { Request } from "../../schema/request.ts";
import { publishIfAsked } from "../report/publish-if-asked.ts";
import { pullRequestLines } from "../text/delivery.ts";
import { Display } from "./display.ts";
import { EXIT_CODES } from "./exit-codes.ts";
import { prepareView } from "./prepare-view.ts";
import { print, printJson, printWarning } from "./print.ts";

/** Under `npx` or `npm run`, one Ctrl+C arrives twice: from the terminal, and passed on. */
const ECHO_MS = 100;

export interface Showing {
  json?: boolean;
  /** Where people are told what happens. */
  stream?: NodeJS.WriteStream;
  /** Events that people need not be told. */
  omit?(event: RunEvent): boolean;
}

/** Runs in this process, and shows it. Gives the state at the end, and the exit code for it. */
export async function inForeground(
  request: Request,
  { json, stream = process.stdout, omit }: Showing,
  resumed?: string,
): Promise<{ state: RunState; code: number }> {
  const display = json ? undefined : new Display(stream);
  // A run that fails before its first step may be discarded, and its ending would then name a run that is gone.
  let earlyEnd: [RunEvent, RunState] | undefined;
  const run = launch(
    request,
    {
      onEvent(event, state) {
        if (json) printJson(event);
        else if (event.type === "run.ended" && event.outcome === "failed" && state.spent.steps === 0)
          earlyEnd = [event, state];
        else if (!omit?.(event)) display?.show(event, state);
      },
      onWarning: printWarning,
    },
    resumed,
  );
  const onSignal = pausesThenExits(run);
  const leave = !json && stream.isTTY && process.stdin.isTTY ? run.audience.join() : () => {};
  // A closed terminal takes only the person with it.
  process.on("SIGINT", onSignal).on("SIGTERM", onSignal).on("SIGHUP", leave);
  const state = await run.result.finally(() => {
    if (earlyEnd && exists(run.id)) display?.show(...earlyEnd);
    display?.close();
  });
  const outcome = state.ending?.outcome ?? "failed";
  const opened = state.settings.pr ? await publishIfAsked(run.id, printWarning) : undefined;
  if (typeof opened === "object") print(pullRequestLines(opened), json ? process.stderr : stream);
  // Whoever has paused it is waiting for their prompt.
  if (state.goal && outcome !== "paused") await prepareView(run.id);
  const isUndelivered = opened === "failed" || opened?.proof?.passed === false;
  return { state, code: EXIT_CODES[isUndelivered ? "failed" : outcome] };
}

function pausesThenExits(run: LocalRun): (signal: NodeJS.Signals) => void {
  let firstAt: number | undefined;
  return (signal) => {
    const name = signal === "SIGINT" ? "Ctrl+C" : signal;
    firstAt ??= performance.now();
    run.pause(`Paused by ${name}.`);
    if (performance.now() - firstAt < ECHO_MS) return;
    try {
      run.abandon(`Stopped at once by a second ${name}.`);
    } finally {
      process.exit(EXIT_CODES.paused);
    }
  };
}
