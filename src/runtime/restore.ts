import { UsageError } from "../config/errors.ts";
import { loadRun } from "../store/checkpoint.ts";
import { Journal } from "../store/journal.ts";
import { readJournal } from "../store/journal-reader.ts";
import type { RunFolder } from "../store/run-folder.ts";
import type { Change } from "../workspace/snapshots.ts";
import { claim } from "./claim.ts";
import { finishRestore, restoreTree, snapshotsOf } from "./files.ts";

const SHORTEST_HASH = 7;

export interface Restored {
  tree: string;
  /** The snapshot of what was there before. */
  from: string;
  changes: Change[];
}

/** Puts a run's workspace back as it was at `start`, `best`, `last`, a round, or a snapshot's hash. */
export async function restoreRun(folder: RunFolder, to: string): Promise<Restored> {
  const tree = treeAt(folder, to);
  const lock = await claim(folder, loadRun(folder).state.workspace);
  const journal = new Journal(folder);
  try {
    const run = { journal, snapshots: snapshotsOf(journal.state) };
    await finishRestore(run);
    const from = await restoreTree(run, tree, "user");
    return { tree, from, changes: await run.snapshots.changes(from, tree) };
  } finally {
    journal.close();
    lock.release();
  }
}

function treeAt(folder: RunFolder, point: string): string {
  const trees = new Map<string, string>();
  for (const { event } of readJournal(folder.journal)) {
    if (event.type === "verify.finished") trees.set(String(event.round), event.tree).set("best", event.tree);
    if (event.type !== "snapshot.taken") continue;
    if (event.why === "start") trees.set("start", event.tree).set("best", event.tree);
    if (event.why !== "restore") trees.set("last", event.tree);
    if (point.length >= SHORTEST_HASH && event.tree.startsWith(point)) trees.set(point, event.tree);
  }
  const tree = trees.get(point.toLowerCase());
  if (tree) return tree;
  if (trees.size === 0)
    throw new UsageError(`Run ${folder.id} changed no file, so there is nothing to restore.`);
  const rounds = [...trees.keys()].filter((key) => /^\d+$/.test(key)).length;
  throw new UsageError(
    `Run ${folder.id} has no snapshot "${point}". Choose start, best, last${rounds ? `, or a round from 1 to ${rounds}` : ""}.`,
  );
}
