import { excerpt } from "../process/excerpt.ts";
import type { ToolCall } from "../schema/events/conversation.ts";
import type { OpenCall } from "../schema/events/thread.ts";
import { messageOf } from "../util/errors.ts";
import { oneLine } from "../util/format.ts";
import { maskSecrets } from "../util/masking.ts";
import { type ParsedCall, parseCall } from "./arguments.ts";
import { limitBrokenBy } from "./limits.ts";
import type { Tool, ToolContext, ToolResult, Workbench } from "./tool.ts";

/** A refusal that the user should hear of, and so is listed when the run ends. */
export interface Refused {
  reason: string;
  /** What the model should do now. */
  advice: string;
  /** What the user can type to let such a call through. */
  remedy?: string;
  /** The id of the question that nobody answered. */
  question?: string;
}

/** Lets a call go on with other arguments, which the later permits then judge. */
export interface Amended {
  input: unknown;
}

/** Gives the reason to refuse a call, if there is one. Plain text goes to the model alone. */
export type Permit = (
  tool: Tool,
  input: unknown,
  context: Omit<ToolContext, "output">,
) => Promise<Refused | Amended | string | undefined> | Refused | string | undefined;

/** Looks at a call that has run. Its text follows the result uncut, so it must bound that text itself. */
export type Remark = (
  tool: Tool,
  input: unknown,
  result: ToolResult,
  context: ToolContext,
) => Promise<string | undefined> | string | undefined;

export interface Toolbox extends Workbench {
  tools: readonly Tool[];
  permits: readonly Permit[];
  remarks?: readonly Remark[];
}

export type CallScope = Pick<ToolContext, "thread" | "maxBytes" | "signal">;

/** Thrown by a tool that cannot go on yet. Its call stays open, to be made again, and the turn ends with `cause`. */
export class Postponed extends Error {
  constructor(cause: Error) {
    super(cause.message, { cause });
  }
}

type ValidCall = Exclude<ParsedCall, { mistake: string }>;
type Admission = { summary: string } & ({ valid: ValidCall } | { refusal: Refused | string });

/** The way of every call: validate, permit, run, bound, remark, record. One that has started goes on. */
export async function callTool(toolbox: Toolbox, call: OpenCall, scope: CallScope): Promise<void> {
  const { recorder, outputs } = toolbox;
  const context = { ...toolbox, ...scope, call: call.id };
  const admission = await admit(call, call.output === undefined ? context : { ...context, permits: [] });
  scope.signal.throwIfAborted();

  // Started only now, so that a call which a kill finds waiting for approval is known not to have run.
  const output = call.output ?? String(recorder.state.seq + 1);
  const identity = { thread: scope.thread, call: call.id, name: call.name };
  const summary = oneLine(maskSecrets(admission.summary), 200);
  if (call.output === undefined) recorder.record({ type: "tool.started", ...identity, output, summary });

  const result =
    "valid" in admission ? await run(admission.valid, { ...context, output }) : resultOf(admission.refusal);

  // Masked first: a cut could leave half a secret, which nothing would recognise.
  const text = maskSecrets(result.text);
  const shown = excerpt(text, scope.maxBytes, output);
  if (shown !== text) outputs.keep(output, text);
  const remarks =
    "valid" in admission ? await remarksOn(admission.valid, { ...result, text }, { ...context, output }) : [];
  const told = [shown, ...remarks].join("\n\n");
  const images = result.images?.map(({ type, data }, index) => outputs.keepImage(output, index, type, data));
  recorder.record({ type: "tool.finished", ...identity, output, ok: result.ok, text: told, images });
  if ("refusal" in admission && typeof admission.refusal !== "string") {
    const { reason, remedy, question } = admission.refusal;
    recorder.record({ type: "tool.refused", ...identity, summary, reason, remedy, question });
  }
}

async function admit(call: ToolCall, context: Toolbox & Omit<ToolContext, "output">): Promise<Admission> {
  const overLimit = limitBrokenBy(call.arguments);
  if (overLimit) return { summary: "", refusal: overLimit };
  let summary = call.arguments;
  try {
    const parsed = parseCall(context.tools, call);
    if ("mistake" in parsed) return { summary, refusal: parsed.mistake };
    let { tool, input } = parsed;
    summary = tool.summarize(input);
    for (const permit of context.permits) {
      const answer = await permit(tool, input, context);
      if (!answer) continue;
      if (typeof answer === "string" || "reason" in answer) return { summary, refusal: answer };
      ({ input } = answer);
      summary = tool.summarize(input);
    }
    return { summary, valid: { ...parsed, input } };
  } catch (error) {
    return { summary, refusal: messageOf(error) };
  }
}

async function run({ tool, input }: ValidCall, context: ToolContext): Promise<ToolResult> {
  try {
    const result = await tool.run(input, context);
    return typeof result === "string" ? { ok: true, text: result } : result;
  } catch (error) {
    // An interrupted call stays open, and is settled in the same way as one that a kill cut short.
    context.signal.throwIfAborted();
    if (error instanceof Postponed) throw error.cause;
    return { ok: false, text: messageOf(error) };
  }
}

async function remarksOn(
  { tool, input, ignored = [] }: ValidCall,
  result: ToolResult,
  context: Toolbox & ToolContext,
): Promise<string[]> {
  const said = ignored.map((name) => `[${tool.name} takes no "${oneLine(name, 40)}", so it was ignored.]`);
  for (const remark of context.remarks ?? []) {
    try {
      said.push((await remark(tool, input, result, context)) ?? "");
    } catch (error) {
      // The call has had its effect, so its result is recorded whatever becomes of a remark.
      if (!context.signal.aborted) said.push(messageOf(error));
    }
  }
  return said.filter(Boolean).map(maskSecrets);
}

function resultOf(refusal: Refused | string): ToolResult {
  const text =
    typeof refusal === "string"
      ? refusal
      : `Refused, and nothing was run: ${refusal.reason}\n${refusal.advice}`;
  return { ok: false, text };
}
