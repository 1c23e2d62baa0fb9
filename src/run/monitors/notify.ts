import { spawn } from "node:child_process";
import { appendFileSync, closeSync, existsSync, openSync } from "node:fs";
import { signalGroup } from "../../process/strays.ts";
import type { RunEvent } from "../../schema/events/event.ts";
import type { Journal } from "../../store/journal.ts";
import { RunFolder } from "../../store/run-folder.ts";
import { userSettings } from "../../store/settings/load.ts";
import { messageOf } from "../../util/errors.ts";
import { withoutProviderKeys } from "../../util/secrets.ts";

const TIMEOUT_MS = 30_000;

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

function runCommand(command: string, event: RunEvent, cwd: string, log: string): Promise<string | undefined> {
  const output = openSync(log, "a", 0o600);
  const child = spawn("/bin/sh", ["-c", command], {
    cwd,
    env: withoutProviderKeys(),
    detached: true,
    stdio: ["pipe", output, output],
  });
  closeSync(output);
  // It need not read its input.
  child.stdin?.on("error", () => {}).end(`${JSON.stringify(event)}\n`);
  let timer: NodeJS.Timeout;
  return new Promise<string | undefined>((resolve, reject) => {
    timer = setTimeout(() => {
      if (child.pid) signalGroup({ id: child.pid, leaderExited: false }, "SIGKILL");
      resolve(`was stopped after ${TIMEOUT_MS / 1000} seconds`);
    }, TIMEOUT_MS);
    child.on("error", reject);
    child.on("exit", (code, signal) => resolve(code === 0 ? undefined : `ended with ${code ?? signal}`));
  }).finally(() => clearTimeout(timer));
}
