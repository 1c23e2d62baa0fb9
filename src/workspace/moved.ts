import { shellWord } from "../util/format.ts";

/** What to tell the user when a run's folder is not where it was. `found` is where it is now, if we know. */
export function folderIsGone(run: string, folder: string, found?: string): string {
  const goOn = `mv ${found ? shellWord(found) : "NEW_PATH"} ${shellWord(folder)} && untildone resume ${run}`;
  return found
    ? `The workspace of run ${run} has moved from ${folder} to ${found}. To go on, move it back: ${goOn}`
    : `The workspace of run ${run}, ${folder}, is gone. If it has moved, move it back to go on: ${goOn}`;
}
