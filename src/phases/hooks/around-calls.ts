import { isDeepStrictEqual } from "node:util";
import { paragraphs } from "../../agent/template.ts";
import { fromClaude, namesOf, responseOf, toClaude } from "../../extensions/hooks/claude-tools.ts";
import type { HookEvent, Occasion } from "../../extensions/hooks/hook.ts";
import { MAIN_THREAD } from "../../schema/events/conversation.ts";
import type { Permit, Refused, Remark } from "../../tools/pipeline.ts";
import type { Tool, ToolContext, WriteGuard } from "../../tools/tool.ts";
import { oneLine } from "../../util/format.ts";
import { maskSecrets } from "../../util/masking.ts";
import { approvalOf } from "../approvals/ask-user.ts";
import type { RunContext } from "../context.ts";

type Caller = Pick<ToolContext, "workspace" | "thread" | "call">;

/** The hooks before and after a tool call, as stages of the pipeline. */
export function callHooks(run: RunContext): { before: Permit; after: Remark } {
  const { hooks } = run;
  /** What was said before a call, until there is a result to add it to. */
  const said = new WeakMap<object, string>();

  const before: Permit = async (tool, input, context) => {
    if (!hooks.has("PreToolUse")) return undefined;
    const occasion = occasionOf("PreToolUse", tool, input, context);
    const answer = await hooks.fire(occasion, context.signal);
    if (answer.objection) return refusalFor(answer.objection);
    const wanted = answer.input && fromClaude(tool.name, input, answer.input);
    const isChanged = wanted && !isDeepStrictEqual(wanted, fromClaude(tool.name, input, sentIn(occasion)));
    const parsed = isChanged ? tool.schema.safeParse(wanted) : { success: true, data: input };
    if (!parsed.success)
      return `A hook changed the call to one that ${tool.name} does not take, so nothing was run.`;

    const refusal = answer.ask
      ? await approvalOf(run, tool, parsed.data, { why: "because a hook asks for it", context })
      : undefined;
    if (refusal) return refusal;
    const change =
      isChanged && `A hook changed the call to: ${oneLine(maskSecrets(JSON.stringify(wanted)), 300)}`;
    if (typeof parsed.data === "object" && parsed.data)
      said.set(parsed.data, paragraphs(change, noteOf(answer.context)));
    return isChanged ? { input: parsed.data } : undefined;
  };

  const after: Remark = async (tool, input, result, context) => {
    const earlier = said.get(input as object);
    const event = result.ok ? "PostToolUse" : "PostToolUseFailure";
    if (!hooks.has(event)) return earlier;
    const outcome = result.ok
      ? { tool_response: responseOf(tool.name, input, result, context.workspace) }
      : { error: result.text };
    const answer = await hooks.fire(occasionOf(event, tool, input, context, outcome), context.signal);
    const objection = answer.objection && `The call has run, but a hook objects:\n${answer.objection}`;
    return paragraphs(earlier, objection, noteOf(answer.context));
  };
  return { before, after };
}

/** For a line that the model has run by another route than `bash`. */
export async function objectionToCommand(
  { hooks, workspace, working }: RunContext,
  command: string,
): Promise<string | undefined> {
  const caller = { workspace, thread: MAIN_THREAD, call: "" };
  const occasion = occasionOf("PreToolUse", { name: "bash", effect: "command" }, { command }, caller);
  const { objection, ask } = await hooks.fire(occasion, working);
  if (objection) return `A hook blocked it: ${objection}`;
  return ask ? "A hook wants the user asked each time that this runs, so it cannot be a check." : undefined;
}

/** A change to a trusted hook pauses the run, which should not cost a night over a slip of the model's. */
export function keepsHooks({ hooks, journal }: RunContext): WriteGuard {
  return ({ path }) =>
    journal.state.goal &&
    hooks.declarations.some(({ name, scripts }) => name === path || scripts.includes(path))
      ? `${path} is part of the user's hooks, which only the user may change.`
      : undefined;
}

export function noteOf(context: string | undefined): string | undefined {
  return context && `A hook adds:\n${context}`;
}

/** The user's list of refusals gets one line, and the model all of it. */
function refusalFor(objection: string): Refused {
  const line = oneLine(objection, 200);
  const advice = paragraphs(
    line !== objection && objection,
    "Do as the hook says, or go on without this call.",
  );
  return { reason: `A hook blocked it: ${line}`, advice };
}

function occasionOf(
  event: HookEvent,
  { name, effect }: Pick<Tool, "name" | "effect">,
  input: unknown,
  { workspace, thread, call }: Caller,
  outcome: object = {},
): Occasion {
  const names = namesOf(name);
  const fields = {
    tool_name: names[0],
    tool_input: toClaude(name, input, workspace),
    tool_use_id: call,
    ...(thread !== MAIN_THREAD && { agent_id: thread }),
    ...outcome,
  };
  return { event, names, call: { name, effect, input }, fields };
}

function sentIn({ fields }: Occasion): Record<string, unknown> {
  return fields.tool_input as Record<string, unknown>;
}
