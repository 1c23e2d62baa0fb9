import type { Change } from "../../schema/changes.ts";
import type { Git } from "../git.ts";
import { MODES_FILE, readModes } from "./modes.ts";

export interface Difference extends Change {
  /** What the path becomes. Absent if it is deleted, or if only its permissions change. */
  entry?: { mode: string; blob: string };
}

const RECORD = /:\d+ (\d+) \w+ (\w+) (\w)\0([^\0]+)\0/g;

export async function differences(git: Git, from: string, to: string): Promise<Difference[]> {
  if (from === to) return [];
  const listing = await git.text(["diff-tree", "-r", "-z", from, to]);
  const found = new Map<string, Difference>();
  for (const [, mode = "", blob = "", letter, path = ""] of listing.matchAll(RECORD)) {
    if (letter === "D") found.set(path, { path, status: "deleted" });
    else found.set(path, { path, status: letter === "A" ? "added" : "modified", entry: { mode, blob } });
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
