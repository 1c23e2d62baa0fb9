import type { Program } from "../../process/program.ts";
import type { Shell } from "../../process/shell.ts";
import type { Settings } from "../../schema/settings/schema.ts";
import type { CommandOptions } from "../../tools/tool.ts";
import { formatDuration } from "../../util/format.ts";
import { timerMs } from "../../util/quantities.ts";
import { homeOf } from "./homes.ts";
import { loginOf } from "./logins.ts";
import { AgentFailure, type AgentProgram, type Invocation } from "./program.ts";
import { shareHome } from "./share-home.ts";

const SILENCE_SECONDS = 30 * 60;
const GRACE_SECONDS = 2;

export interface AgentContext {
  program: AgentProgram;
  shell: Shell;
  workspace: string;
  settings: Settings;
  isPlanning?: boolean;
  commandOptions?: CommandOptions;
}

/** One process of the agent, from its prompt to its reply. However that ends, all that it started is gone. */
export async function runAgent(
  { program, shell, workspace, settings, isPlanning, commandOptions }: AgentContext,
  invocation: Pick<Invocation, "prompt" | "session" | "transcript" | "signal" | "refusalOf">,
): Promise<string> {
  const { agent = "", model, effort, mode, sandbox } = settings;
  const isSandboxed = await shell.isSandboxed();
  const home = homeOf(agent);
  const account = await home?.account?.(settings);
  invocation.signal.throwIfAborted();
  const shared = home && isSandboxed ? shareHome(home, account?.writable) : undefined;
  const stop = new AbortController();
  const onAbort = (): void => stop.abort(invocation.signal.reason);
  invocation.signal.addEventListener("abort", onAbort);
  // A plain command may rightly print nothing until it is done.
  const patience =
    settings.idle_timeout ?? (program.reports.includes("steps") ? SILENCE_SECONDS : Number.POSITIVE_INFINITY);
  const silence = setTimeout(
    () => stop.abort(new AgentFailure(`It was silent for ${formatDuration(patience)}.`)),
    timerMs(patience),
  );

  // An agent that we do not know may keep files of its own in the workspace, even to plan.
  const onlyReads = mode === "read-only" || (isPlanning && program.command !== undefined);
  const started: Program[] = [];
  const start = (line: string, input?: string): Program => {
    const child = shell.start({
      line,
      input,
      env: {
        ...commandOptions?.env,
        ...loginOf(home, account?.withheld),
        ...(home?.tempVariable && { [home.tempVariable]: shell.temp }),
      },
      grant: { ...shared?.grant, onlyReads, ...commandOptions?.grant },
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
      ...invocation,
      signal: stop.signal,
      model,
      effort,
      workspace,
      isSubscription: account?.isSubscription === true,
      needsOwnSandbox: sandbox !== "off" && !isSandboxed,
      start,
    });
    stop.signal.throwIfAborted();
    return reply;
  } catch (error) {
    throw stop.signal.aborted ? stop.signal.reason : error;
  } finally {
    invocation.signal.removeEventListener("abort", onAbort);
    await Promise.all(started.map((child) => child.stop()));
    clearTimeout(silence);
    shared?.release((message) => invocation.transcript.warn(message));
  }
}
