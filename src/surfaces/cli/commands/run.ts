import type { GoalSource } from "../../../schema/goal/source.ts";
import { goalSourceOf } from "../../../schema/goal/source.ts";
import { UsageError } from "../../../util/errors.ts";
import { readFlags } from "../../flags/read.ts";
import type { Invocation } from "../action.ts";
import { inForeground } from "../foreground.ts";

export async function run({
  here,
  args,
  flags,
}: Invocation<{ goal?: string; issue?: string; detach?: boolean }>): Promise<number> {
  const request = {
    kind: "goal",
    workspace: here,
    source: sourceOf(here, args, flags),
    ...readFlags(flags),
  } as const;
  if (flags.detach) {
    const { startDetached } = await import("../background.ts");
    return startDetached(request, flags);
  }
  return (await inForeground(request, flags)).code;
}

function sourceOf(
  here: string,
  words: string[],
  { goal: ready, issue }: { goal?: string; issue?: string },
): GoalSource {
  if (issue !== undefined && (ready !== undefined || words.length > 0))
    throw new UsageError("--issue gives the objective, so leave out the other one.");
  if (issue !== undefined) return { issue };
  if (ready !== undefined && words.length > 0) throw new UsageError("Give an objective or --goal, not both.");
  return ready === undefined ? goalSourceOf(here, words.join(" ")) : { ready };
}
