import { messageOf } from "../config/errors.ts";
import { oneLine } from "../config/format.ts";
import type { ToolCall } from "../events/conversation.ts";
import { excerpt } from "../process/excerpt.ts";
import { type ParsedCall, parseCall } from "./arguments.ts";
import type { Tool, ToolContext, ToolResult, Workbench } from "./tool.ts";

/** Gives the reason to refuse a call, if there is one. */
export type Permit = (
  tool: Tool,
  input: unknown,
  context: ToolContext,
) => Promise<string | undefined> | string | undefined;

export interface Toolbox extends Workbench {
  tools: readonly Tool[];
  permits: readonly Permit[];
}

export type CallScope = Pick<ToolContext, "thread" | "maxBytes" | "signal">;

/** The way of every call: validate, permit, run, bound, record. */
export async function callTool(toolbox: Toolbox, call: ToolCall, scope: CallScope): Promise<void> {
  const { recorder, outputs } = toolbox;
  const output = String(recorder.state.seq + 1);
  const identity = { thread: scope.thread, call: call.id, name: call.name, output };

  const parsed = parseCall(toolbox.tools, call);
  const summary = oneLine("tool" in parsed ? parsed.tool.summarize(parsed.input) : call.arguments, 200);
  recorder.record({ type: "tool.started", ...identity, summary });

  const { ok, text } = await attempt(parsed, toolbox.permits, {
    ...toolbox,
    ...scope,
    call: call.id,
    output,
  });
  const shown = excerpt(text, scope.maxBytes, output);
  if (shown !== text) outputs.keep(output, text);
  recorder.record({ type: "tool.finished", ...identity, ok, text: shown });
}

async function attempt(
  parsed: ParsedCall,
  permits: readonly Permit[],
  context: ToolContext,
): Promise<ToolResult> {
  if ("mistake" in parsed) return { ok: false, text: parsed.mistake };
  try {
    for (const permit of permits) {
      const refusal = await permit(parsed.tool, parsed.input, context);
      if (refusal) return { ok: false, text: refusal };
    }
    const result = await parsed.tool.run(parsed.input, context);
    return typeof result === "string" ? { ok: true, text: result } : result;
  } catch (error) {
    // An interrupted call stays open, and is settled in the same way as one that a kill cut short.
    context.signal.throwIfAborted();
    return { ok: false, text: messageOf(error) };
  }
}
