import type { RunState } from "../../schema/fold/state.ts";
import { Git } from "../git.ts";
import { repositoryAround } from "../repository.ts";
import type { Merged, Resolver } from "../snapshots/merge.ts";
import type { Snapshots } from "../snapshots.ts";
import { type History, historySince, type Moment, type Step } from "./history.ts";

const LOCK_FILE = /(\.lockb?|[-.]lock\.\w+|\bgo\.(sum|mod))$/;

export interface Undone {
  tree: string;
  /** Files in which a change that is not the run's overlaps the run's. Those lines stay, whoever wrote them. */
  mixed: string[];
  /** Files with changes that stay because they may be the user's, though we cannot tell. */
  uncertain: string[];
}

/**
 * The workspace as of its newest snapshot, or as of `until`, with the run's changes since that moment undone: the snapshot of then,
 * and on top of it every later change that is not known to be the run's. This is what a rollback goes to.
 */
export async function withoutRunsChanges(
  state: RunState,
  snapshots: Snapshots,
  since: Moment,
  until?: string,
): Promise<Undone> {
  const { steps, headMoves } = historySince(state, since, until);
  const committed = await committedPaths(state, snapshots, headMoves);
  const byproducts = new Set(state.byproducts);
  const mixed = new Set<string>();
  const uncertain = new Set<string>();
  let { tree } = since;

  for (const step of steps) {
    const after = await othersPartOf(step, state, snapshots, committed);
    if (after === step.from) continue;
    const yielded = new Set<string>();
    // What a check or our protection made of the run's own lines goes with those lines.
    const resolve: Resolver = (path, versions) => {
      const isGenerated = byproducts.has(path) || LOCK_FILE.test(path) || isReformatted(versions);
      if (step.by !== "protection" && !(step.by === "check" && isGenerated)) return "after";
      yielded.add(path);
      return "onto";
    };
    const merged = await snapshots.merge({ before: step.from, after, onto: tree }, resolve);
    for (const path of merged.conflicts) if (!yielded.has(path)) mixed.add(path);
    if (step.by !== "user" && step.by !== "protection") {
      for (const { path } of await snapshots.changes(tree, merged.tree))
        if (step.by !== "check" || !byproducts.has(path)) uncertain.add(path);
    }
    tree = merged.tree;
  }
  return { tree, mixed: [...mixed], uncertain: [...uncertain] };
}

/**
 * The snapshot `onto` with the run's changes, and no others: those since its start, or since that moment, up to its
 * newest snapshot. A file where they cannot be parted from someone else's stays as in `onto`, and is named.
 */
export async function applyRunsChanges(
  state: RunState,
  snapshots: Snapshots,
  onto: string,
  since?: Moment,
): Promise<Merged> {
  const { startTree, tree: after } = state;
  if (startTree === null || after === null) return { tree: onto, conflicts: [] };
  const { tree: before, mixed } = await withoutRunsChanges(state, snapshots, since ?? { tree: startTree });
  const merged = await snapshots.merge({ before, after: await snapshots.graft(after, before, mixed), onto });
  return { tree: merged.tree, conflicts: [...new Set([...mixed, ...merged.conflicts])] };
}

/** The step's first snapshot, with those of its changes that are not known to be the run's. */
async function othersPartOf(
  { seq, from, to, by, paths }: Step,
  { worktree }: RunState,
  snapshots: Snapshots,
  committed: ReadonlyMap<string, number>,
): Promise<string> {
  // In its own worktree, a run's background jobs are the only ones who could have done it.
  if (by === "tool" || (by === "unknown" && worktree)) return from;
  if (by !== "command") return paths ? snapshots.graft(from, to, paths) : to;
  // The user may have saved a file while the command ran. If they went on to commit it, it is theirs.
  const theirs = [...committed].flatMap(([path, at]) => (at > seq ? path : []));
  return snapshots.graft(from, to, theirs);
}

/** The paths that the user's commits changed, each with the event at which we learned of the last. */
async function committedPaths(
  { workspace }: RunState,
  snapshots: Snapshots,
  moves: History["headMoves"],
): Promise<Map<string, number>> {
  const paths = new Map<string, number>();
  if (moves.length === 0 || repositoryAround(workspace)?.gitDir !== snapshots.start.gitDir) return paths;
  const git = new Git(workspace, { GIT_NO_LAZY_FETCH: "1" });
  for (const { seq, from, to } of moves) {
    const listing = await git.ask(["diff-tree", "-r", "-z", "--name-only", "--relative", from, to]);
    for (const path of listing?.split("\0").filter(Boolean) ?? []) paths.set(path, seq);
  }
  return paths;
}

/** Whether only spaces and punctuation differ, as after a formatter. */
function isReformatted({ before, after }: Parameters<Resolver>[1]): boolean {
  const wordsOf = (bytes: Buffer): string => bytes.toString("latin1").replace(/[\s'"`,;()]+/g, "");
  return before !== undefined && after !== undefined && wordsOf(before) === wordsOf(after);
}
