import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { RunFolder } from "../../store/run-folder.ts";
import { worktreesFolder } from "../../workspace/worktree.ts";
import { MANIFEST } from "./archive.ts";
import { tryJobLock } from "./lock.ts";

/** Whether the run is a fleet's. Then it is for Temporal to say where it goes on. */
export function isFleetRun({ id }: { id: string }): boolean {
  return existsSync(new RunFolder(id).file(MANIFEST));
}

/** Removes the worktrees of attempts that died with this machine. `gc` would keep them, since they hold commits. */
export async function clearLeftovers(): Promise<void> {
  for (const folder of RunFolder.evenEmpty().filter(isFleetRun)) {
    const worktree = join(worktreesFolder(), folder.id);
    const turn = existsSync(worktree) ? await tryJobLock(folder) : undefined;
    if (turn) rmSync(worktree, { recursive: true, force: true });
    turn?.release();
  }
}
