import { linkSync, mkdirSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { syncFolder } from "../../util/atomic-file.ts";
import { codeOf, unlessMissing } from "../../util/errors.ts";
import type { Git } from "../git.ts";
import type { Repository } from "../repository.ts";
import type { Stamp } from "./stamp.ts";
import { storeGit } from "./store.ts";

/** A blob of the user's, and the file that their index made it from. */
export interface Seed {
  path: string;
  blob: string;
  size: number;
  ctimeMs: number;
  mtimeMs: number;
}

export interface Tracked extends Seed {
  isSubmodule: boolean;
}

/** Below both of these, reading the files is quicker than asking git about them. */
const FEW_FILES = 200;
const FEW_BYTES = 4 * 2 ** 20;

const CONVERTING = new Set(["filter", "working-tree-encoding", "ident"]);

// Git does not promise the form of the times. Without them a file is read, which is only slower.
const ENTRY =
  /(\d{6}) (\w+) \d\t([^\0]+)\0(?: {2}ctime: (\d+):(\d+)\n {2}mtime: (\d+):(\d+)\n.*\n.*\n {2}size: (\d+).*\n)?/g;

/** What the repository's index lists under git's folder, which is `folder` in the workspace. */
export async function trackedIn(git: Git, { gitDir }: Repository, folder: string): Promise<Tracked[]> {
  const writtenMs = unlessMissing(() => statSync(join(gitDir, "index")).mtimeMs) ?? 0;
  const listing = (await git.ask(["ls-files", "-z", "--stage", "--debug"])) ?? "";
  return Array.from(`${listing}\n`.matchAll(ENTRY), (entry) => {
    const ctimeMs = Number(entry[4]) * 1e3 + Number(entry[5]) / 1e6;
    return {
      path: folder + entry[3],
      blob: entry[2] ?? "",
      isSubmodule: entry[1] === "160000",
      // A file written in the same tick as the index may have changed again unseen.
      size: ctimeMs < writtenMs ? Number(entry[8]) : 0,
      ctimeMs,
      mtimeMs: Number(entry[6]) * 1e3 + Number(entry[7]) / 1e6,
    };
  });
}

/**
 * Gives the store the repository's objects as hard links, which cost no space and outlive its `git gc`.
 * Returns the entries whose blob is the file's own bytes. Fails across file systems.
 */
export async function seedsFrom(
  git: Git,
  { commonDir }: Repository,
  tracked: readonly Tracked[],
  folder: string,
  store: string,
): Promise<Seed[]> {
  const files = tracked.filter(
    ({ isSubmodule, blob, size }) => !isSubmodule && blob.length === 40 && size > 0,
  );
  if (files.length < FEW_FILES && files.reduce((sum, { size }) => sum + size, 0) < FEW_BYTES) return [];

  const [attributes, sizes] = await Promise.all([
    git.text(
      ["check-attr", "-z", "--stdin", "--all"],
      files.map(({ path }) => `${path.slice(folder.length)}\0`).join(""),
    ),
    storedSizes(join(commonDir, "objects"), store, files),
  ]);
  const converted = new Set<string>();
  const fields = attributes.split("\0");
  for (let at = 0; at + 2 < fields.length; at += 3) {
    if (CONVERTING.has(fields[at + 1] ?? "")) converted.add(folder + fields[at]);
  }
  // A change of line ends always shows in the size, whichever setting caused it.
  return files.filter(({ path, size }, index) => sizes[index] === size && !converted.has(path));
}

export function isUnchanged(seed: Seed, [, size, ctimeMs, mtimeMs]: Stamp): boolean {
  return seed.size === size && seed.ctimeMs === ctimeMs && seed.mtimeMs === mtimeMs;
}

async function storedSizes(objects: string, store: string, files: readonly Seed[]): Promise<number[]> {
  const wanted = new Set(files.map(({ blob }) => blob));
  for (const group of readdirSync(objects).filter((name) => /^(pack|[0-9a-f]{2})$/.test(name))) {
    const names = (unlessMissing(() => readdirSync(join(objects, group))) ?? []).filter((name) =>
      group === "pack" ? /^[^.]+\.(pack|idx)$/.test(name) : wanted.has(group + name),
    );
    if (names.length > 0) mkdirSync(join(store, "objects", group), { recursive: true });
    for (const name of names) link(join(objects, group, name), join(store, "objects", group, name));
  }
  syncFolder(join(store, "objects", "pack"));
  const sizes = await storeGit(store).text(
    ["cat-file", "--buffer", "--batch-check=%(objectsize)"],
    files.map(({ blob }) => `${blob}\n`).join(""),
  );
  return sizes.split("\n").map(Number);
}

function link(from: string, to: string): void {
  try {
    linkSync(from, to);
  } catch (error) {
    if (codeOf(error) !== "EEXIST" && codeOf(error) !== "ENOENT") throw error;
  }
}
