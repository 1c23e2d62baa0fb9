import { appendFileSync, closeSync, existsSync, openSync } from "node:fs";
import { endOf } from "../../process/execute.ts";
import { signalGroup } from "../../process/lifeline.ts";
import type { RunEvent } from "../../schema/events/event.ts";
import type { Journal } from "../../store/journal.ts";
import { RunFolder } from "../../store/run-folder.ts";
import { userSettings } from "../../store/settings/load.ts";
import { messageOf } from "../../util/errors.ts";
import { withoutProviderKeys } from "../../util/secrets.ts";
import { spawn } from "../../util/spawn.ts";

const TIMEOUT_SECONDS = 30;

/** Tells the user when a run ends or needs a person. */
export class Notifier {
  readonly #sending: Promise<string | undefined>[] = [];
  #ending: (() => Promise<string | undefined>) | undefined;

  follow(journal: Journal): void {
    journal.subscribe((event, { workspace, goal }) => {
      if (event.type === "approval.requested") this.#sending.push(notify(event, workspace));
      if (event.type !== "run.ended" || event.outcome === "replied" || event.handover) return;
      // Whoever interrupts a conversation is there to see it.
      if (goal || event.outcome !== "paused") this.#ending = () => notify(event, workspace);
    });
  }

  /** Tells of the ending. Call it once the locks are free, so that the command can resume the run. Gives what failed. */
  async finish(): Promise<string[]> {
    const failures = await Promise.all([...this.#sending, this.#ending?.()]);
    return [...new Set(failures.filter((failure) => failure !== undefined))];
  }
}

/**
 * Runs the user's `notify` command, with the event on its input. It is theirs, so it is outside the
 * sandbox, and may start what outlives the run. Gives what went wrong, if anything: that changes no outcome.
 */
async function notify(event: RunEvent, workspace: string): Promise<string | undefined> {
  const log = new RunFolder(event.run).file("notify.log");
  try {
    const here = existsSync(workspace) ? workspace : undefined;
    const { notify: command } = await userSettings(here);
    const failure = command && (await runCommand(command, event, here ?? "/", log));
    if (!failure) return undefined;
    appendFileSync(log, `${event.time} ${event.type}: the command ${failure}\n`);
    return `Your notify command ${failure}. Its output is in ${log}`;
  } catch (error) {
    return `Your notify command could not be run: ${messageOf(error)}`;
  }
}

async function runCommand(
  command: string,
  event: RunEvent,
  cwd: string,
  log: string,
): Promise<string | undefined> {
  const output = openSync(log, "a", 0o600);
  const env = withoutProviderKeys();
  const child = spawn(["/bin/sh", "-c", command], { cwd, env, stdio: ["pipe", output, output] });
  closeSync(output);
  if (child.pid === undefined) throw (await child).cause;
  child.stdin.end(`${JSON.stringify(event)}\n`);
  if ((await endOf(child, TIMEOUT_SECONDS)) === "timed-out") {
    signalGroup({ id: child.pid, leaderExited: false }, "SIGKILL");
    return `was stopped after ${TIMEOUT_SECONDS} seconds`;
  }
  const { exitCode, signal } = await child;
  return exitCode === 0 ? undefined : `ended with ${exitCode ?? signal}`;
}
