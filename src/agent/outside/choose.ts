import { DEFAULT_COST } from "../../model/cost-limit.ts";
import { findProgram } from "../../process/sandbox/programs.ts";
import type { Settings } from "../../schema/settings/schema.ts";
import { UsageError } from "../../util/errors.ts";
import { homeOf } from "./homes.ts";
import type { AgentProgram } from "./program.ts";
import { programFor } from "./programs.ts";

/** Settings that only our own loop reads. */
const LOOP_SETTINGS = ["allow", "deny", "fallback_model", "escalate_model"] as const;

/** Throws a `UsageError` if it is not installed, or if the user asked for a restraint that it would not be under. */
export async function chooseAgent(agent: string, settings: Settings): Promise<AgentProgram> {
  const { mode, network } = settings;
  const program = await programFor(agent);
  const { name, command, advice } = program;
  if (command && !findProgram(command))
    throw new UsageError(
      `${name} is not installed: there is no ${command} on the PATH. Install it: ${advice?.install}`,
    );
  if (mode === "ask" || mode === "auto-edit") {
    throw new UsageError(
      `${name} runs its own tools, so the mode ${mode} could not ask you first. Use --mode auto or read-only, or a --model in place of --agent.`,
    );
  }
  if (network === "off") {
    throw new UsageError(
      `${name} needs the network to reach its model, and its commands share it. Use --network on, or a --model in place of --agent.`,
    );
  }
  // Throws if the account that the user chose is missing.
  await paymentNotes({ ...settings, agent });
  return program;
}

/** Who pays for the agent in these settings, where that is not plain. */
export async function paymentNotes(settings: Settings): Promise<string[]> {
  return (await homeOf(settings.agent ?? "")?.account?.(settings))?.notes ?? [];
}

/** Which of a run's budgets and guards cannot apply to this agent, in words for the user. */
export function caveatsOf({ name, reports, command }: AgentProgram, settings: Settings): string[] {
  const uncounted = (["tokens", "cost"] as const).filter((what) => !reports.includes(what));
  const unused = [...LOOP_SETTINGS, ...(command ? [] : (["model", "effort"] as const))]
    .filter((key) => settings[key] !== undefined)
    .map((key) => `--${key.replace("_", "-")}`);
  return [
    uncounted.length > 0 &&
      `${name} does not report its ${uncounted.join(" or ")}, so ${uncounted.map((what) => `--max-${what}`).join(" and ")} cannot stop it.`,
    reports.includes("cost") &&
      `--max-cost, by default $${DEFAULT_COST}, goes by what ${name} reports, which may come late or not at all. On a subscription you do not pay that sum and it still stops the run, so give a higher one.`,
    !reports.includes("steps") &&
      `Each start of ${name} counts as one step, and only --max-time can stop it midway.`,
    `${name} runs its own tools: our command rules and tool hooks do not see them, its commands can read its login, and what you edit while it works counts as its change.`,
    unused.length > 0 && `These do not apply to it: ${unused.join(", ")}.`,
  ].filter((text) => typeof text === "string");
}
