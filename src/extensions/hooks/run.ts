import { stripVTControlCharacters } from "node:util";
import * as z from "zod";
import type { CommandResult } from "../../process/command.ts";
import { excerpt } from "../../process/excerpt.ts";
import type { Shell } from "../../process/shell.ts";
import { formatDuration, oneLine } from "../../util/format.ts";
import { maskSecrets } from "../../util/masking.ts";
import { jsonIn } from "../json.ts";
import { confinementOf, sandboxHint, variablesOf } from "../launch.ts";
import type { Answer, Hook } from "./hook.ts";

/** Somebody may be waiting at a terminal for the run to end. */
const TIMEOUTS = { usual: 600, atTheEnd: 10 };
const MAX_OUTPUT_BYTES = 2 * 2 ** 20;
const MAX_MESSAGE_BYTES = 4000;
const BLOCKS = 2;

const Text = z.string().optional().catch(undefined);
const Specific = z.looseObject({
  permissionDecision: Text,
  permissionDecisionReason: Text,
  additionalContext: Text,
  updatedInput: z.record(z.string(), z.unknown()).optional().catch(undefined),
});
const Reply = z.looseObject({
  continue: z.unknown().optional(),
  stopReason: Text,
  systemMessage: Text,
  decision: Text,
  reason: Text,
  hookSpecificOutput: Specific.catch({}),
});

interface Surroundings {
  shell: Shell;
  workspace: string;
  signal: AbortSignal;
}

/** Runs one hook with `input` as its JSON, and reads its answer as Claude Code would. */
export async function runHook(
  hook: Hook,
  input: object,
  { shell, workspace, signal }: Surroundings,
): Promise<Answer> {
  const { source } = hook.declaration;
  const timeoutSeconds = hook.timeout ?? (hook.event === "SessionEnd" ? TIMEOUTS.atTheEnd : TIMEOUTS.usual);
  const streams = { stdout: Buffer.alloc(0), stderr: Buffer.alloc(0) };
  const result = await shell.run({
    ...confinementOf(source, hook.line, hook.sandbox),
    line: hook.line,
    cwd: workspace,
    purpose: "extension",
    takesChildren: true,
    env: variablesOf(source, workspace),
    input: `${JSON.stringify(input)}\n`,
    timeoutSeconds,
    signal,
    onOutput(chunk, stream) {
      if (streams[stream].length < MAX_OUTPUT_BYTES)
        streams[stream] = Buffer.concat([streams[stream], chunk]);
    },
  });
  signal.throwIfAborted();

  const [stdout, stderr] = [streams.stdout.toString(), streams.stderr.toString()];
  const exitCode = result.end === "exited" ? result.exitCode : null;
  if (exitCode !== 0 && exitCode !== BLOCKS) return { warning: failureOf(hook, result, timeoutSeconds) };
  const answer = exitCode === 0 ? answerIn(stdout, hook) : { objection: objectionOf(hook, stderr, stdout) };
  return hook.async ? { context: answer.context ?? answer.objection, warning: answer.warning } : answer;
}

function answerIn(stdout: string, hook: Hook): Answer {
  const reply = Reply.safeParse(jsonIn(stdout)).data;
  if (!reply) {
    if (hook.event === "SessionStart") return { context: messageIn(stdout) };
    const isMeantAsJson = /^\s*\{[\s\S]*"(decision|permissionDecision|continue)"/.test(stdout);
    return isMeantAsJson ? { warning: `${nameOf(hook)} printed broken JSON, and so decided nothing.` } : {};
  }
  const { permissionDecision, permissionDecisionReason, additionalContext, updatedInput } =
    reply.hookSpecificOutput;
  const isBlocked = permissionDecision === "deny" || reply.decision === "block";
  return {
    objection: isBlocked ? objectionOf(hook, permissionDecisionReason, reply.reason) : undefined,
    context: messageIn(additionalContext),
    warning: messageIn(reply.systemMessage),
    halt: reply.continue === false ? objectionOf(hook, reply.stopReason) : undefined,
    ask: permissionDecision === "ask",
    input: updatedInput,
  };
}

function objectionOf(hook: Hook, ...texts: (string | undefined)[]): string {
  return texts.map(messageIn).find(Boolean) ?? `${nameOf(hook)} gave no reason.`;
}

function messageIn(text = ""): string | undefined {
  return excerpt(maskSecrets(stripVTControlCharacters(text)).trim(), MAX_MESSAGE_BYTES) || undefined;
}

function failureOf(
  hook: Hook,
  { end, exitCode, signal, output, blocked }: CommandResult,
  seconds: number,
): string {
  const how =
    end === "timed-out"
      ? `timed out after ${formatDuration(seconds)}`
      : `ended with ${signal ?? `exit code ${exitCode}`}`;
  const said = output.trim() && ` It printed: ${oneLine(output.slice(-300), 300)}`;
  return `${nameOf(hook)} ${how}, which blocks nothing.${said}${sandboxHint(blocked)}`;
}

function nameOf({ event, line, declaration }: Hook): string {
  return `The ${event} hook \`${oneLine(maskSecrets(line), 60)}\` of ${declaration.name}`;
}
