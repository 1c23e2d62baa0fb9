import { existsSync, writeFileSync } from "node:fs";
import { messageOf, UsageError } from "../config/errors.ts";
import { keyVariables } from "../config/key-variables.ts";
import { declareProviderKeys, isProviderKey } from "../config/secrets.ts";
import { userSettings } from "../config/settings/load.ts";
import type { SandboxSettings } from "../config/settings/sandbox.ts";
import { reapEarlier } from "../process/reaper.ts";
import type { Sandbox, Scratch } from "../process/sandbox/sandbox.ts";
import { Shell } from "../process/shell.ts";
import type { Journal } from "../store/journal.ts";
import { noteJob, reportLostJobs } from "./lost-jobs.ts";
import type { Terms } from "./sandbox-policy.ts";

const NEVER = new AbortController().signal;

/** The shell in which a run's commands and checks start. */
export async function openShell(journal: Journal): Promise<Shell> {
  const { id, workspace, after } = journal.state;
  const settings: SandboxSettings = journal.state.settings;
  declareProviderKeys(keyVariables(await userSettings()));
  if (after === "crashed") await reapEarlier(id);
  reportLostJobs(journal);

  const warn = (message: string): void => void journal.record({ type: "run.warned", message });
  const openSandbox = async (scratch: Scratch): Promise<Sandbox | undefined> => {
    try {
      return await open({ workspace, settings, goal: journal.state.goal }, scratch, warn);
    } catch (error) {
      if (insistence(settings)) throw refusal(settings, messageOf(error));
      // Once a run, and not at each turn of a conversation.
      const told = journal.folder.file("not-sandboxed");
      if (!existsSync(told))
        warn(`This run is not sandboxed, so its commands can touch all that you can: ${messageOf(error)}`);
      writeFileSync(told, "");
      return undefined;
    }
  };
  return new Shell({
    run: id,
    passed: settings.pass_env,
    openSandbox: settings.sandbox === "off" ? undefined : openSandbox,
    onJob: (job, line) => noteJob(journal.folder, job, line),
  });
}

/** Throws a `UsageError` if the settings ask for what cannot be had. */
export async function checkConfinement(workspace: string, settings: SandboxSettings): Promise<void> {
  declareProviderKeys(keyVariables(await userSettings()));
  const key = settings.pass_env?.find(isProviderKey);
  if (key)
    throw new UsageError(`${key} is a provider's key, which no command gets. Leave it out of --pass-env.`);
  if (!insistence(settings)) return;
  if (settings.sandbox === "off")
    throw new UsageError("--network off needs the sandbox. Use --sandbox on, or --network on.");
  const why = await whyNoSandbox({ workspace, settings });
  if (why) throw refusal(settings, why);
}

/** Tries one command in a sandbox. Gives the reason and the remedy if that fails. */
export async function whyNoSandbox(terms: Terms): Promise<string | undefined> {
  const shell = new Shell({ openSandbox: (scratch) => open(terms, scratch, () => {}) });
  try {
    const command = { line: "true", cwd: terms.workspace, timeoutSeconds: 60, signal: NEVER };
    const { exitCode, output } = await shell.run({ ...command, purpose: "check" });
    return exitCode === 0 ? undefined : output.trim() || "a command did not start in it";
  } catch (error) {
    return messageOf(error);
  } finally {
    await shell.close();
  }
}

async function open(terms: Terms, scratch: Scratch, warn: (message: string) => void): Promise<Sandbox> {
  const [{ Sandbox }, { policyOf }] = await Promise.all([
    import("../process/sandbox/sandbox.ts"),
    import("./sandbox-policy.ts"),
  ]);
  return Sandbox.open(policyOf(terms), scratch, warn);
}

/** The flag that rules out going on without a sandbox, if there is one. */
export function insistence({ sandbox, network }: SandboxSettings): string | undefined {
  if (sandbox === "on") return "--sandbox on";
  return network === "off" ? "--network off" : undefined;
}

function refusal(settings: SandboxSettings, why: string): UsageError {
  return new UsageError(`${insistence(settings)} needs the sandbox, which does not work here: ${why}`);
}
