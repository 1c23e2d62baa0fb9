import { UsageError } from "../../../config/errors.ts";
import type { GoalSource } from "../../../goal/compose.ts";
import { RunFolder } from "../../../store/run-folder.ts";
import type { Invocation } from "../action.ts";
import { readFlags } from "../flags/read.ts";
import { inForeground } from "../foreground.ts";

export async function run({
  here,
  args,
  flags,
}: Invocation<{ goal?: string; detach?: boolean }>): Promise<number> {
  const request = {
    kind: "goal",
    workspace: here,
    source: sourceOf(args, flags.goal),
    ...readFlags(flags),
  } as const;
  if (flags.detach) {
    const { startDetached } = await import("../background.ts");
    return startDetached(request, flags);
  }
  return (await inForeground(new RunFolder(RunFolder.newId()), request, flags)).code;
}

function sourceOf(words: string[], ready: string | undefined): GoalSource {
  if (ready !== undefined && words.length > 0) throw new UsageError("Give an objective or --goal, not both.");
  if (ready !== undefined) return { ready };
  const [lone = "", other] = words;
  return other === undefined && /\.md$/i.test(lone) ? { file: lone } : { objective: words.join(" ") };
}
