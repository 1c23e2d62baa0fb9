import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import type { Terms as SandboxTerms } from "../phases/permissions/sandbox-policy.ts";
import { reapEarlier } from "../process/reaper.ts";
import type { TempFolders } from "../process/sandbox/backend.ts";
import type { Sandbox } from "../process/sandbox/sandbox.ts";
import { Shell, type ShellOptions } from "../process/shell.ts";
import type { Goal } from "../schema/goal/goal.ts";
import type { Settings } from "../schema/settings/schema.ts";
import type { Journal } from "../store/journal.ts";
import { Outputs } from "../store/outputs.ts";
import { userSettings } from "../store/settings/load.ts";
import { warnOf } from "../store/warn.ts";
import { messageOf, UsageError } from "../util/errors.ts";
import { keyVariables } from "../util/key-variables.ts";
import { declareProviderKeys, GITHUB_TOKENS, isProviderKey } from "../util/secrets.ts";
import { noteJob, reportLostJobs } from "./monitors/lost-jobs.ts";

interface Terms extends SandboxTerms {
  settings: Settings;
  goal?: (SandboxTerms["goal"] & Pick<Goal, "issue">) | null;
}

const NEVER = new AbortController().signal;

/** The shell in which a run's commands and checks start. */
export async function openShell(journal: Journal): Promise<Shell> {
  const { id, after } = journal.state;
  declareProviderKeys(keyVariables(await userSettings()));
  if (after === "crashed") await reapEarlier(id);
  reportLostJobs(journal);
  return shellOf(journal);
}

/** Another shell under the run's rules, with its own sandbox and temporary folder. */
export function shellOf(journal: Journal, options: Pick<ShellOptions, "env" | "queue"> = {}): Shell {
  const { id, settings } = journal.state;
  return new Shell({
    ...options,
    run: id,
    passed: settings.pass_env,
    barred: barredIn(journal.state),
    openSandbox: settings.sandbox === "off" ? undefined : (folders) => openForRun(journal, folders),
    onJob: (job, line) => noteJob(journal.folder, job, line),
    services: {
      list: () => journal.state.goal?.services ?? [],
      logPath: (output) => new Outputs(journal.folder.outputs).pathOf(output),
      warn: warnOf(journal),
    },
  });
}

/** For commands that belong to no run, under the rules that a run with these terms would have. */
export async function shellFor(terms: Terms, warn: (message: string) => void): Promise<Shell> {
  const { workspace, settings } = terms;
  await checkConfinement(workspace, settings);
  const openSandbox = (folders: TempFolders): Promise<Sandbox | undefined> =>
    open(terms, folders, warn).catch((error) => {
      if (requiredBy(settings)) throw refusal(settings, messageOf(error));
      warn(`The commands are not sandboxed: ${messageOf(error)}`);
      return undefined;
    });
  return new Shell({
    barred: barredIn(terms),
    openSandbox: settings.sandbox === "off" ? undefined : openSandbox,
    services: { list: () => terms.goal?.services ?? [], warn },
  });
}

/** A token that is there for our own calls of gh stays ours. Checks do not get it either: they run the model's code. */
function barredIn({ settings, goal }: Terms): string[] {
  return settings.pr || goal?.issue ? GITHUB_TOKENS : [];
}

/** Throws a `UsageError` if the settings ask for what cannot be had. */
export async function checkConfinement(workspace: string, settings: Settings): Promise<void> {
  declareProviderKeys(keyVariables(await userSettings()));
  const key = settings.pass_env?.find(isProviderKey);
  if (key)
    throw new UsageError(`${key} is a provider's key, which no command gets. Leave it out of --pass-env.`);
  const flag = requiredBy(settings);
  if (!flag) return;
  if (settings.sandbox === "off") {
    const without = settings.network === "off" ? "--network on" : "--mode auto";
    throw new UsageError(`${flag} needs the sandbox. Use --sandbox on, or ${without}.`);
  }
  const why = await whyNoSandbox({ workspace, settings });
  if (why) throw refusal(settings, why);
}

/** Tries one command in a sandbox. Gives the reason and the remedy if that fails. */
export async function whyNoSandbox(terms: Terms): Promise<string | undefined> {
  const shell = new Shell({ openSandbox: (folders) => open(terms, folders, () => {}) });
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

/** `auto` goes without a sandbox only if the run never had one: its own commands must not be able to break it. */
async function openForRun(journal: Journal, folders: TempFolders): Promise<Sandbox | undefined> {
  const { id, settings } = journal.state;
  const warn = warnOf(journal);
  const [had, lacked] = [journal.folder.file("sandboxed"), journal.folder.file("not-sandboxed")];
  const opened = await open(journal.state, folders, warn).catch(messageOf);
  if (typeof opened !== "string") {
    await writeFile(had, "").catch(async (error) => {
      await opened.close();
      throw error;
    });
    return opened;
  }
  if (requiredBy(settings)) throw refusal(settings, opened);
  if (existsSync(had))
    throw new UsageError(
      `This run was sandboxed, and now the sandbox does not work: ${opened}\nFix that, or go on without it: untildone resume ${id} --sandbox off`,
    );
  // Once a run, and not at each turn of a conversation.
  if (!existsSync(lacked))
    warn(`This run is not sandboxed, so its commands can touch all that you can: ${opened}`);
  await writeFile(lacked, "");
  return undefined;
}

async function open(terms: Terms, folders: TempFolders, warn: (message: string) => void): Promise<Sandbox> {
  const [{ Sandbox }, { policyOf }] = await Promise.all([
    import("../process/sandbox/sandbox.ts"),
    import("../phases/permissions/sandbox-policy.ts"),
  ]);
  return Sandbox.open(policyOf(terms), folders, warn);
}

/** The flag that rules out going on without a sandbox, if there is one. */
export function requiredBy({ sandbox, network, agent, mode }: Settings): string | undefined {
  if (sandbox === "on") return "--sandbox on";
  if (network === "off") return "--network off";
  return agent && mode === "read-only" ? "--mode read-only with --agent" : undefined;
}

function refusal(settings: Settings, why: string): UsageError {
  return new UsageError(`${requiredBy(settings)} needs the sandbox, which does not work here: ${why}`);
}
