import * as z from "zod";
import type { CommandResult } from "../process/command.ts";
import type { Job } from "../process/job.ts";
import type { Shell } from "../process/shell.ts";
import { DEFAULT_BUDGET } from "../schema/goal/goal.ts";
import { messageOf } from "../util/errors.ts";
import { formatDuration } from "../util/format.ts";
import { type ToolContext, type ToolResult, tool } from "./tool.ts";

const DEFAULT_TIMEOUT = 600;
/** Long enough to show a job that fails at once, such as a server whose port is taken. */
const FIRST_LOOK_SECONDS = 0.5;
/** A job's first result teaches these, so that they cost nothing in a run that starts none. */
const JOB_CONTROL = /(?:^|[;&|]\s*)job (read|wait|stop) (\d+)/;
export const RESTART_SERVICES = "job restart services";
const ONLY_SETS_STATE = /^(cd|pushd|export|unset|source|\.|alias)\s[^;&|\n]*$/;
const STARTS_AFRESH =
  "[This has no effect on later commands. Put it in front of each that needs it, with &&.]";
const MAX_WARNINGS = 10;

const warned = new WeakMap<Shell, Set<string>>();

export const bash = tool({
  name: "bash",
  description:
    "Run a shell command, with no input. Each starts afresh in the workspace root: cd and variables do not carry over.",
  effect: "command",
  schema: z.strictObject({
    command: z.string().min(1),
    timeout_s: z.number().positive().optional().describe(`default ${DEFAULT_TIMEOUT}`),
    background: z.boolean().optional().describe("for a server or long job"),
  }),
  summarize: ({ command }) => command,
  async run({ command: line, timeout_s, background }, context) {
    const { shell, workspace, outputs, output, signal } = context;
    if (timeout_s !== undefined && !background) queryLongTimeout(timeout_s, context);
    if (line.trim() === RESTART_SERVICES) return restartServices(context);
    if (JOB_CONTROL.test(line.trim())) return control(line.trim(), timeout_s ?? DEFAULT_TIMEOUT, context);
    const command = {
      ...context.commandOptions,
      line,
      cwd: workspace,
      purpose: "tool",
      logPath: outputs.pathOf(output),
    } as const;
    if (background) {
      const job = shell.startJob(output, {
        ...command,
        timeoutSeconds: timeout_s ?? Number.POSITIVE_INFINITY,
      });
      await job.wait(FIRST_LOOK_SECONDS, signal);
      return stateOf(job, output, context);
    }
    const timeoutSeconds = timeout_s ?? DEFAULT_TIMEOUT;
    const result = await shell.run({ ...command, timeoutSeconds, signal });
    if (result.end === "aborted") throw signal.reason;
    const { ok, text } = present(result, timeoutSeconds, context);
    return { ok, text: ok && ONLY_SETS_STATE.test(line.trim()) ? `${text}\n${STARTS_AFRESH}` : text };
  },
});

/** A wait that could take the night is more likely a time in milliseconds. */
function queryLongTimeout(seconds: number, { recorder }: ToolContext): void {
  const budget = recorder.state.budget.time ?? DEFAULT_BUDGET.time ?? 0;
  const longest = Math.max(DEFAULT_TIMEOUT, budget / 2);
  const looksLikeMs = seconds >= 5000 && seconds % 1000 === 0;
  if (seconds <= longest && !looksLikeMs) return;
  const meant = seconds >= 1000 ? ` If you meant milliseconds, send ${Math.ceil(seconds / 1000)}.` : "";
  throw new Error(
    `Nothing was run: timeout_s is in seconds, so ${seconds} is ${formatDuration(seconds)}, and the whole run has ${formatDuration(budget)}.${meant} If it really takes that long, set background.`,
  );
}

async function control(line: string, seconds: number, context: ToolContext): Promise<ToolResult> {
  const [whole, verb, id = ""] = JOB_CONTROL.exec(line) ?? [];
  if (whole !== line) throw new Error(`Nothing was run. Send \`job ${verb} ${id}\` as a command of its own.`);
  const job = context.shell.job(id);
  if (!job) throw new Error(`There is no job ${id}. Jobs do not outlive a restart of the run.`);
  if (verb === "wait") await job.wait(seconds, context.signal);
  if (verb === "stop") await job.stop();
  return stateOf(job, id, context);
}

async function restartServices({ shell, workspace, signal }: ToolContext): Promise<ToolResult> {
  const failure = await shell.services.restart({ cwd: workspace, signal });
  if (failure) return { ok: false, text: failure.message };
  return shell.services.areUp
    ? { ok: true, text: "The services are ready." }
    : { ok: false, text: "This goal has no services." };
}

function stateOf(job: Job, id: string, context: ToolContext): ToolResult {
  const { outcome, command } = job;
  const output = job.read();
  if (outcome === undefined) {
    const how = `Commands for bash: \`job read ${id}\` (new output), \`job wait ${id}\` (up to timeout_s), \`job stop ${id}\`.`;
    return { ok: true, text: `job ${id} is running. ${how}\n${output}`.trimEnd() };
  }
  if (outcome.end === "broken") return { ok: false, text: `job ${id} failed: ${messageOf(outcome.error)}` };
  if (outcome.end === "aborted") return { ok: true, text: `job ${id} was stopped\n${output}`.trimEnd() };
  const { ok, text } = present({ ...outcome, output }, command.timeoutSeconds, context);
  return { ok, text: `job ${id} ended: ${text}` };
}

function present(result: CommandResult, timeoutSeconds: number, context: ToolContext): ToolResult {
  const { end, exitCode, signal, output, blocked } = result;
  // What a plan or a review may not write is no setting of the user's to change.
  if (blocked && !context.commandOptions?.grant?.onlyReads) warnOnce(blocked, context);
  const status =
    end === "timed-out"
      ? `timed out after ${formatDuration(timeoutSeconds)}, and was stopped`
      : signal
        ? `killed by ${signal}`
        : `exit code ${exitCode}`;
  return {
    ok: end === "exited" && exitCode === 0,
    text: [status, output.trimEnd(), blocked && `[${blocked}]`].filter(Boolean).join("\n"),
  };
}

function warnOnce(message: string, { shell, recorder }: ToolContext): void {
  const messages = warned.get(shell) ?? new Set();
  if (messages.has(message) || messages.size >= MAX_WARNINGS) return;
  warned.set(shell, messages.add(message));
  recorder.record({ type: "run.warned", message });
}
