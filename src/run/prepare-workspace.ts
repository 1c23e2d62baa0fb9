import { tell } from "../agent/tell.ts";
import { openWorktree } from "../phases/worktree.ts";
import type { Request } from "../schema/request.ts";
import type { Journal } from "../store/journal.ts";
import { trustWarning } from "../store/settings/load.ts";
import { warnOf } from "../store/warn.ts";
import { carryContext } from "./carry.ts";
import { adoptFreshCheckout } from "./fresh-checkout.ts";

/** What a process does after its first event, and before anything may look at the files or speak to the model. */
export async function prepareWorkspace(journal: Journal, request: Request): Promise<void> {
  if (request.carry) carryContext(journal, request.carry);
  for (const note of request.notes ?? []) tell(journal, note);
  await openWorktree(journal.state);
  await adoptFreshCheckout(journal);
  // Of the folder whose settings were read, which a worktree is not.
  const distrust = request.kind !== "resume" && (await trustWarning(request.workspace));
  if (distrust) warnOf(journal)(distrust);
}
