import { existsSync, mkdirSync, mkdtempSync } from "node:fs";
import { join } from "node:path";
import { Git } from "../git.ts";
import { foldersOf, onDisk } from "../names.ts";
import type { Snapshots } from "../snapshots.ts";
import { carry, commitListing, indexListing, type Listing, ownIndex, type Updates } from "./listing.ts";

export interface Place {
  /** At the top of the user's repository. */
  git: Git;
  gitDir: string;
  workspace: string;
  /** The way down from that top to the workspace. */
  prefix: string;
  snapshots: Snapshots;
  /** An empty folder of ours. */
  scratch: string;
}

export interface Work {
  /** Two snapshots that differ by the run's work alone. */
  from: string;
  to: string;
  /** Paths where it cannot be parted from the user's. */
  mixed: readonly string[];
  /** Paths to pass over, relative to the workspace. */
  skipped: readonly string[];
  /** Nobody else works here, so a file that cannot be merged is taken whole. */
  isAlone: boolean;
}

/** What to change in `head` so that it has the run's work and none of the user's; and the files where that cannot be. */
export async function draftCommit(
  place: Place,
  head: string | undefined,
  { from, to, mixed, skipped, isAlone }: Work,
): Promise<{ updates: Updates; leftOut: string[] }> {
  const { git, workspace, prefix, snapshots } = place;
  const changed = (await snapshots.changes(from, to))
    .map(({ path }) => path)
    .filter((path) => !skipped.includes(path));
  const isNested = (path: string): boolean =>
    foldersOf(path).some((folder) => existsSync(onDisk(workspace, `${folder}.git`)));
  const apart = [
    ...new Set([...changed.filter(isNested), ...mixed.filter((path) => !skipped.includes(path))]),
  ];
  const paths = changed.filter((path) => !apart.includes(path));
  if (paths.length === 0) return { updates: new Map(), leftOut: apart };

  const staged = (tree: string): Promise<Listing> => asStaged(place, head, tree, paths);
  const [onto, raw, after] = await Promise.all([
    commitListing(git, head),
    asStored(place, from, paths),
    staged(to),
  ]);
  // Files that were as in HEAD to the byte need no converting, and mostly they were.
  const wasClean = paths.every((path) => raw.get(prefix + path) === onto.get(prefix + path));
  const before = wasClean ? raw : await staged(from);

  const { updates, conflicts } = await carry(git, { before, after, onto });
  if (!isAlone)
    return { updates, leftOut: [...apart, ...conflicts.map((path) => path.slice(prefix.length))] };
  for (const path of conflicts) updates.set(path, after.get(path));
  return { updates, leftOut: apart };
}

async function asStored({ prefix, snapshots }: Place, tree: string, paths: string[]): Promise<Listing> {
  const wanted = new Set(paths);
  const entries = (await snapshots.entries(tree)).filter(({ path }) => wanted.has(path));
  return new Map(entries.map(({ path, mode, hash }) => [prefix + path, `${mode} ${hash}`]));
}

/** These files of a snapshot as `git add` would store them: a snapshot has raw bytes, a commit converted ones. */
async function asStaged(
  place: Place,
  head: string | undefined,
  tree: string,
  paths: string[],
): Promise<Listing> {
  const { gitDir, prefix, snapshots, scratch } = place;
  const top = mkdtempSync(join(scratch, "tree-"));
  const attributes = ["", ...paths.flatMap(foldersOf)].map((folder) => `${folder}.gitattributes`);
  mkdirSync(join(top, prefix), { recursive: true });
  await snapshots.export(tree, join(top, prefix), new Set([...paths, ...attributes]));

  const git = new Git(top, { GIT_DIR: gitDir, GIT_WORK_TREE: top, ...ownIndex(`${top}.index`) });
  const wanted = paths.map((path) => prefix + path);
  // HEAD's files supply the attributes above the workspace, and say which line ends are already in use.
  if (head) await git.text(["read-tree", head]);
  await git.text(
    ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"],
    wanted.map((path) => `${path}\0`).join(""),
  );
  const listing = await indexListing(git);
  return new Map(wanted.flatMap((path) => (listing.has(path) ? [[path, listing.get(path) ?? ""]] : [])));
}
