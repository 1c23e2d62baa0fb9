import { findResumable } from "../../../client/index.ts";
import { UsageError } from "../../../util/errors.ts";
import { readFlags } from "../../flags/read.ts";
import type { Invocation } from "../action.ts";
import { inForeground } from "../foreground.ts";

export async function resume(
  invocation: Invocation<{ all?: boolean; detach?: boolean; say?: string }>,
): Promise<number> {
  const { here, args, flags } = invocation;
  if (flags.all) return (await import("./resume-all.ts")).resumeAll(invocation);
  const { say } = flags;
  if (say?.trim() === "")
    throw new UsageError('There is nothing to say. Try: untildone resume --say "also add docs"');
  const terms = { ...readFlags(flags), ...(say && { say, isFollowUp: true }) };
  const run = findResumable(here, args[0]);
  if (flags.detach) return (await import("../background.ts")).resumeDetached(run, terms, flags);
  return (await inForeground({ kind: "resume", ...terms }, flags, run)).code;
}
