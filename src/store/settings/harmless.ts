import { type Budget, DEFAULT_BUDGET } from "../../schema/goal/goal.ts";
import { MODES } from "../../schema/settings/permission.ts";
import type { FileSettings } from "../../schema/settings/unstored.ts";

/** Whether a project's value is harmless, given the user's own value for that key. */
type Test = (value: unknown, own: unknown) => boolean;

const USUAL_COST = 20;

/** What a project may set before it is trusted. Every key that is not listed here needs trust. */
const HARMLESS: Record<string, Test | undefined> = {
  context_window: () => true,
  deny: () => true,
  memory: (value) => value === false,
  mode: noLooser(MODES, "auto"),
  sandbox: noLooser(["on", "auto", "off"], "auto"),
  network: noLooser(["off", "on"], "on"),
  budget(value, own) {
    const ceiling: Budget = { ...DEFAULT_BUDGET, cost: USUAL_COST, ...(own as Budget | undefined) };
    return Object.entries(value as Budget).every(
      ([limit, amount]) => amount <= (ceiling[limit as keyof Budget] ?? Number.POSITIVE_INFINITY),
    );
  },
};

/** The keys of a project's settings that apply only once the user trusts them. */
export function keysNeedingTrust(project: FileSettings, user: FileSettings): string[] {
  return Object.entries(project)
    .filter(([key, value]) => !HARMLESS[key]?.(value, Reflect.get(user, key)))
    .map(([key]) => key);
}

function noLooser(strictestFirst: readonly unknown[], usual: string): Test {
  return (value, own = usual) =>
    strictestFirst.includes(value) && strictestFirst.indexOf(value) <= strictestFirst.indexOf(own);
}
