import type { ToolCall } from "../../schema/events/conversation.ts";
import { wordsIn } from "../../schema/fold/agent.ts";
import type { RunState } from "../../schema/fold/state.ts";
import { threadOf } from "../../schema/fold/threads.ts";
import { planText } from "../../schema/wording.ts";
import type { Tool } from "../../tools/tool.ts";
import { essentials, memory } from "../briefs.ts";
import { fill, paragraphs, section } from "../template.ts";
import drafting from "./prompts/drafting.md";
import goalPrompt from "./prompts/goal.md";

const GO_ON = "You were interrupted, and your last command may not have finished. Go on with your work.";
/** Markdown may come with it: `**BLOCKED:**`. */
const BLOCKED = /^[\s*_#]*BLOCKED[*_]*:[*_]*(.*)$/s;
const BLOCK = /^(`{3,})[ \t]*(\w*)[ \t]*\n(.*?)^\1[ \t]*$/gms;

/** What the agent's next process is told. A new session first needs all that an old one would know. */
export function promptFor(state: RunState, tools: readonly Tool[], isNew: boolean, known: string): string {
  const news = paragraphs(...state.unanswered) || GO_ON;
  if (!isNew) return news;
  if (!state.goal) return paragraphs(known, earlierTalk(state), news);
  const rules = fill(goalPrompt, {
    objective: state.goal.objective,
    drafting: has(tools, "propose_checks") ? drafting.trim() : "",
  });
  return paragraphs(rules, known, workSoFar(state), news);
}

/** An agent has none of our tools, so it calls the two that a goal needs in the text of its reply. */
export function callsIn(reply: string, tools: readonly Tool[], id: string): ToolCall[] {
  const reason = BLOCKED.exec(reply)?.[1];
  if (reason !== undefined && has(tools, "report_blocked"))
    return [
      {
        id,
        name: "report_blocked",
        arguments: JSON.stringify({ reason: reason.trim() || "It gave no reason." }),
      },
    ];
  return has(tools, "propose_checks") ? blocksIn(reply, ["propose_checks"], id).calls.slice(0, 1) : [];
}

/** The fenced blocks of a reply that are calls of these tools, and the text around them. */
export function blocksIn(
  reply: string,
  tools: readonly string[],
  id: string,
): { text: string; calls: ToolCall[] } {
  const calls: ToolCall[] = [];
  const text = reply.replace(BLOCK, (block, _fence, name: string, json: string) => {
    if (!tools.includes(name)) return block;
    calls.push({ id: `${id}_${calls.length}`, name, arguments: json });
    return "";
  });
  return { text: text.trim(), calls };
}

function has(tools: readonly Tool[], name: string): boolean {
  return tools.some((tool) => tool.name === name);
}

/** A brief that is still unanswered has the checks in it, but may point to their output in a session that is gone. */
function workSoFar(state: RunState): string {
  if (state.turnSteps > 0 || state.unanswered.length === 0) return essentials(state);
  const said = state.said.filter((text) => !state.unanswered.includes(text));
  const isShown = (digest: string): boolean => state.unanswered.some((text) => text.includes(digest));
  const results = state.stage === "acting" ? (state.latest?.results ?? []) : [];
  if (results.some(({ digest, hidden }) => !hidden && !isShown(digest.trim())))
    return essentials({ ...state, said });
  return paragraphs(
    memory({ ...state, said }),
    state.stage === "acting" && section("Your plan", planText(state.plan)),
  );
}

function earlierTalk(state: RunState): string {
  const words = wordsIn(threadOf(state));
  const earlier = words.slice(0, Math.max(0, words.length - state.unanswered.length));
  const lines = earlier.map(({ role, text }) => `${role === "user" ? "The user" : "You"}: ${text}`);
  return lines.length === 0
    ? ""
    : paragraphs(section("The conversation so far", lines.join("\n\n")), "# Now");
}
