import type { PlanStep } from "../schema/events/pursuit.ts";
import { MAX_STEP_LENGTH, MAX_STEPS } from "../tools/update-plan.ts";

const LIST_ITEM = /^\s*(?:[-*•]|\d+[.)])\s+(?:\[.\]\s*)?(.+)$/gm;

/** A reply in prose, taken as a plan: its list items, or else all of it. */
export function planFrom(reply: string): PlanStep[] {
  const items = [...reply.matchAll(LIST_ITEM)].map(([, text = ""]) => text);
  const steps = items.length > 0 ? items : [reply.trim()].filter(Boolean);
  return steps.slice(0, MAX_STEPS).map((text) => ({ text: text.slice(0, MAX_STEP_LENGTH), status: "todo" }));
}
