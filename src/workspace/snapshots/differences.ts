import type { Change } from "../../schema/changes.ts";
import { MODES_FILE, type Reader, readModes } from "./modes.ts";

export interface TreeEntry {
  mode: string;
  blob: string;
}

/** Where only the permissions change, it has neither entry. */
export interface Difference extends Change {
  was?: TreeEntry;
  /** What the path becomes. */
  entry?: TreeEntry;
}

const RECORD = /:(\d+) (\d+) (\w+) (\w+) (\w)\0([^\0]+)\0/g;

export async function differences(git: Reader, from: string, to: string): Promise<Difference[]> {
  if (from === to) return [];
  const listing = await git.text(["diff-tree", "-r", "-z", from, to]);
  const found = new Map<string, Difference>();
  for (const [, oldMode = "", mode = "", oldBlob = "", blob = "", letter, path = ""] of listing.matchAll(
    RECORD,
  )) {
    const [was, entry] = [
      { mode: oldMode, blob: oldBlob },
      { mode, blob },
    ];
    if (letter === "D") found.set(path, { path, status: "deleted", was });
    else if (letter === "A") found.set(path, { path, status: "added", entry });
    else found.set(path, { path, status: "modified", was, entry });
  }
  if (found.delete(MODES_FILE)) {
    const [before, after] = await Promise.all([readModes(git, from), readModes(git, to)]);
    for (const path of [...before.keys(), ...after.keys()]) {
      if (before.get(path) !== after.get(path) && !found.has(path))
        found.set(path, { path, status: "modified" });
    }
  }
  return [...found.values()];
}

/** The new path of each file that was moved, by its old one. */
export async function renames(git: Reader, from: string, to: string): Promise<Map<string, string>> {
  const listing = await git.text([
    "diff-tree",
    "-r",
    "-z",
    "-M",
    "--name-status",
    "--diff-filter=R",
    from,
    to,
  ]);
  return new Map(
    Array.from(listing.matchAll(/R\d+\0([^\0]+)\0([^\0]+)\0/g), ([, old = "", path = ""]) => [old, path]),
  );
}
