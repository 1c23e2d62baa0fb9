import { lstatSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { storeGit } from "./store.ts";

export const OBJECT_NAME = /\b[0-9a-f]{40}\b/g;

/** The space that the store takes. Objects that are links to those of the user's repository take none. */
export function storeBytes(store: string): number {
  return objectFiles(store).reduce((sum, file) => sum + ownBytes(file), 0);
}

/** Removes the objects that none of these snapshots needs. A pack stays whole if any of it is needed. */
export async function prune(store: string, trees: readonly string[]): Promise<void> {
  const git = storeGit(store);
  const listing = await git.text(
    ["rev-list", "--objects", "--no-object-names", "--ignore-missing", "--stdin"],
    `${trees.join("\n")}\n`,
  );
  const needed = new Set(listing.split("\n"));
  for (const file of objectFiles(store)) {
    const [, group, rest] = /\/([0-9a-f]{2})\/([0-9a-f]{38})$/.exec(file) ?? [];
    if (group && !needed.has(group + rest)) rmSync(file, { force: true });
    if (!file.endsWith(".idx") || ownBytes(file) === 0) continue;
    const held = (await git.text(["show-index"], readFileSync(file))).match(OBJECT_NAME) ?? [];
    if (held.some((name) => needed.has(name))) continue;
    for (const part of [file, file.replace(/idx$/, "pack")]) rmSync(part, { force: true });
  }
}

function objectFiles(store: string): string[] {
  const objects = join(store, "objects");
  return readdirSync(objects, { recursive: true, encoding: "utf8" }).map((name) => join(objects, name));
}

function ownBytes(file: string): number {
  const stats = lstatSync(file, { throwIfNoEntry: false });
  return stats?.isFile() && stats.nlink === 1 ? stats.size : 0;
}
