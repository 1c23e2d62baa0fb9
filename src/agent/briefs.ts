import type { RunState } from "../events/fold/state.ts";
import type { PlanStep } from "../events/pursuit.ts";
import planPrompt from "./prompts/plan.md";
import roundPrompt from "./prompts/round.md";
import conversationPrompt from "./prompts/system-conversation.md";
import goalPrompt from "./prompts/system-goal.md";
import { fill, paragraphs, section } from "./template.ts";

const MARKS: Record<PlanStep["status"], string> = { todo: " ", doing: "~", done: "x", blocked: "?" };

/** The objective stands here because no compaction, ours or a server's, drops the system text. */
export function systemText({ goal }: RunState, instructions: string): string {
  return goal
    ? fill(goalPrompt, { objective: goal.objective, instructions })
    : fill(conversationPrompt, { instructions });
}

export function planBrief(state: RunState): string {
  return fill(planPrompt, { checks: checksText(state) });
}

export function roundBrief(state: RunState, round: number): string {
  return fill(roundPrompt, { round, checks: checksText(state) });
}

/** What a compaction puts back word for word. */
export function essentials(state: RunState): string {
  return paragraphs(
    section("What the user has said", state.said.join("\n\n")),
    section("Your plan", planText(state.plan)),
    section("Your notes", state.notes),
    checksText(state),
  );
}

export function planText(plan: readonly PlanStep[]): string {
  return plan.map(({ text, status }) => `- [${MARKS[status]}] ${text}`).join("\n");
}

/** A reply in prose, taken as a plan: its list items, or else all of it. */
export function planFrom(reply: string): PlanStep[] {
  const items = [...reply.matchAll(/^\s*(?:[-*•]|\d+[.)])\s+(?:\[.\]\s*)?(.+)$/gm)].map(
    ([, text = ""]) => text,
  );
  const steps = items.length > 0 ? items : [reply.trim()].filter(Boolean);
  return steps.slice(0, 50).map((text) => ({ text: text.slice(0, 500), status: "todo" }));
}

function checksText({ goal, latest }: RunState): string {
  const results = (latest?.results ?? []).map(({ name, passed, summary, digest }) => {
    const command = goal?.checks.find((check) => check.name === name)?.run;
    const shown = command && command !== name ? `${name} (${command})` : name;
    return `${passed ? "PASSES" : "FAILS"}: ${shown}: ${summary}\n${digest}`.trim();
  });
  return section("The checks, as they were just run", results.join("\n\n"));
}
