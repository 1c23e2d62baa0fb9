import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { GoalSource } from "../../../run/goal/compose.ts";
import { RunFolder } from "../../../store/run-folder.ts";
import { UsageError } from "../../../util/errors.ts";
import { shellWord } from "../../../util/format.ts";
import { readFlags } from "../../flags/read.ts";
import type { Invocation } from "../action.ts";
import { inForeground } from "../foreground.ts";

export async function run({
  here,
  args,
  flags,
}: Invocation<{ goal?: string; detach?: boolean }>): Promise<number> {
  const request = {
    kind: "goal",
    workspace: here,
    source: sourceOf(here, args, flags.goal),
    ...readFlags(flags),
  } as const;
  if (flags.detach) {
    const { startDetached } = await import("../background.ts");
    return startDetached(request, flags);
  }
  return (await inForeground(new RunFolder(RunFolder.newId()), request, flags)).code;
}

function sourceOf(here: string, words: string[], ready: string | undefined): GoalSource {
  if (ready !== undefined && words.length > 0) throw new UsageError("Give an objective or --goal, not both.");
  if (ready !== undefined) return { ready };
  const [lone = "", other] = words;
  if (other !== undefined || !/\.md$/i.test(lone)) return { objective: words.join(" ") };
  if (existsSync(resolve(here, lone))) return { file: lone };
  const advice = /\s/.test(lone)
    ? "It ends in .md, so it was taken for a goal file. If it is your objective, end it with a full stop."
    : `To write it: untildone init ${shellWord(lone)}`;
  throw new UsageError(`${lone} does not exist. ${advice}`);
}
