import type { Program } from "../../process/program.ts";
import type { Shell } from "../../process/shell.ts";
import type { Settings } from "../../schema/settings/schema.ts";
import { formatDuration } from "../../util/format.ts";
import { homeOf } from "./homes.ts";
import { lendHome } from "./lend-home.ts";
import { loginOf } from "./logins.ts";
import { AgentFailure, type AgentProgram, type Errand } from "./program.ts";

const SILENCE_SECONDS = 30 * 60;
const GRACE_SECONDS = 2;
const MAX_TIMER_MS = 2 ** 31 - 1;

export interface Post {
  program: AgentProgram;
  shell: Shell;
  workspace: string;
  settings: Settings;
  isPlanning?: boolean;
}

/** One process of the agent, from its prompt to its reply. However that ends, all that it started is gone. */
export async function runAgent(
  { program, shell, workspace, settings, isPlanning }: Post,
  errand: Pick<Errand, "prompt" | "session" | "scribe" | "signal" | "refusalOf">,
): Promise<string> {
  const { agent = "", model, effort, mode, sandbox } = settings;
  const isSandboxed = await shell.isSandboxed();
  errand.signal.throwIfAborted();
  const home = homeOf(agent);
  const loan = home && isSandboxed ? lendHome(home) : undefined;
  const stop = new AbortController();
  const onAbort = (): void => stop.abort(errand.signal.reason);
  errand.signal.addEventListener("abort", onAbort);
  // A plain command may rightly print nothing until it is done.
  const patience =
    settings.idle_timeout ?? (program.reports.includes("steps") ? SILENCE_SECONDS : Number.POSITIVE_INFINITY);
  const silence = setTimeout(
    () => stop.abort(new AgentFailure(`It was silent for ${formatDuration(patience)}.`)),
    Math.min(patience * 1000, MAX_TIMER_MS),
  );

  // An agent that we do not know may keep files of its own in the workspace, even to plan.
  const onlyReads = mode === "read-only" || (isPlanning && program.command !== undefined);
  const started: Program[] = [];
  const start = (line: string, input?: string): Program => {
    const child = shell.start({
      line,
      input,
      env: loginOf(home),
      grant: { ...loan?.grant, onlyReads },
      cwd: workspace,
      purpose: "tool",
      onOutput: () => silence.refresh(),
    });
    started.push(child);
    stop.signal.addEventListener("abort", () => void child.stop(input === undefined ? GRACE_SECONDS : 0));
    return child;
  };

  try {
    const reply = await program.run({
      ...errand,
      signal: stop.signal,
      model,
      effort,
      workspace,
      needsOwnSandbox: sandbox !== "off" && !isSandboxed,
      start,
    });
    stop.signal.throwIfAborted();
    return reply;
  } catch (error) {
    throw stop.signal.aborted ? stop.signal.reason : error;
  } finally {
    errand.signal.removeEventListener("abort", onAbort);
    await Promise.all(started.map((child) => child.stop()));
    clearTimeout(silence);
    loan?.takeBack((message) => errand.scribe.warn(message));
  }
}
