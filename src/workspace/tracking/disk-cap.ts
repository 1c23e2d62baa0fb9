import { glimpseJournal } from "../../store/journal-reader.ts";
import { warnOf } from "../../store/warn.ts";
import { OBJECT_NAME, prune, storeBytes } from "../snapshots/prune.ts";
import { historySince } from "./history.ts";
import type { StoredRun } from "./stored-run.ts";

const CAP_BYTES = 2 * 2 ** 30;
/** Of the cap: from here on, snapshots are dropped. */
const NEAR = 0.9;

/**
 * Drops old snapshots when the store nears its cap. The start, the best, the newest, and all that hold a change
 * which may be the user's, stay, whatever they take.
 */
export async function capSnapshots({ journal }: StoredRun, capBytes = CAP_BYTES): Promise<void> {
  const { state, folder } = journal;
  const { startTree, progress } = state;
  // Other attempts write to the store meanwhile.
  if (state.attempt) return;
  if (startTree === null || storeBytes(folder.snapshots) < NEAR * capBytes) return;

  const { steps, headMoves } = historySince(state, { tree: startTree });
  const lastCommit = headMoves.at(-1)?.seq ?? 0;
  const others = steps.filter(({ by, seq }) => by !== "tool" && (by !== "command" || seq < lastCommit));
  // The state names every snapshot that the run may still need. `seen` only tells whether a tree is new.
  const named = JSON.stringify({ ...state, threads: {}, progress: { ...progress, seen: [] } }).match(
    OBJECT_NAME,
  );
  const kept = [...(named ?? []), ...others.flatMap(({ from, to }) => [from, to]), ...restorable(journal)];
  await prune(folder.snapshots, [...new Set(kept)]);
  warnOf(journal)(
    `The snapshots neared their cap of ${capBytes / 2 ** 30} GiB, so those of earlier rounds were dropped. The start, the best and your own changes stay.`,
  );
}

/** The snapshots that we tell the user how to get back: what each restore replaced, and each attempt's newest. */
function restorable({ folder, state }: StoredRun["journal"]): string[] {
  const trees = new Map<string, string>();
  for (const { type = "", seq, read } of glimpseJournal(folder.journal, state.seq)) {
    const event = /^(restore\.|files\.changed)/.test(type) ? read() : undefined;
    if (event?.type === "restore.started") trees.set(`restore ${seq}`, event.from);
    else if (event?.attempt && "tree" in event && event.tree)
      trees.set(`attempt ${event.attempt}`, event.tree);
  }
  return [...trees.values()];
}
