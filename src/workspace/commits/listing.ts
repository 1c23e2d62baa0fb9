import type { Git } from "../git.ts";
import { mergeLines } from "../merge-lines.ts";

/** Files by their path from the top of the repository, each as "mode object". */
export type Listing = ReadonlyMap<string, string>;

/** What paths become. Undefined removes one. */
export type Updates = Map<string, string | undefined>;

/** The environment for an index of our own, which must hold every file and leave nothing in the repository. */
export function ownIndex(file: string): Record<string, string> {
  const off = ["core.splitIndex", "core.sparseCheckout", "core.safecrlf"];
  return { GIT_INDEX_FILE: file, GIT_CONFIG_PARAMETERS: off.map((key) => `'${key}=false'`).join(" ") };
}

export async function indexListing(git: Git): Promise<Listing> {
  const lines = await git.text(["ls-files", "-z", "--stage"]);
  return new Map(
    Array.from(lines.matchAll(/(\d+ \w+) \d\t([^\0]+)\0/g), ([, file = "", path = ""]) => [path, file]),
  );
}

export async function commitListing(git: Git, commit: string | undefined): Promise<Listing> {
  const lines = commit ? await git.text(["ls-tree", "-r", "-z", commit]) : "";
  return new Map(
    Array.from(lines.matchAll(/(\d+) \w+ (\w+)\t([^\0]+)\0/g), ([, mode, id, path = ""]) => [
      path,
      `${mode} ${id}`,
    ]),
  );
}

/** `like` is any object's name, which tells how long this repository's names are. */
export async function updateIndex(git: Git, updates: Updates, like: string): Promise<void> {
  const nothing = `0 ${"0".repeat(like.length)}`;
  const lines = Array.from(updates, ([path, file = nothing]) => `${file}\t${path}\0`);
  await git.text(["update-index", "-z", "--index-info"], lines.join(""));
}

/** Makes in `onto` the changes that lead from `before` to `after`, line by line where it has others of its own. */
export async function carry(
  git: Git,
  { before, after, onto }: Record<"before" | "after" | "onto", Listing>,
): Promise<{ updates: Updates; conflicts: string[] }> {
  const updates: Updates = new Map();
  const conflicts: string[] = [];
  for (const path of new Set([...before.keys(), ...after.keys()])) {
    const [was, is, there] = [before.get(path), after.get(path), onto.get(path)];
    if (was === is || there === is) continue;
    if (there === was) {
      updates.set(path, is);
      continue;
    }
    const merged = there && was && is && (await mergeFile(git, [there, was, is]));
    if (!merged) conflicts.push(path);
    else if (merged !== there) updates.set(path, merged);
  }
  return { updates, conflicts };
}

/** Undefined if the changes overlap, or the file is not text. */
async function mergeFile(git: Git, versions: [string, string, string]): Promise<string | undefined> {
  const modes = versions.map((version) => version.slice(0, 6));
  const ids = versions.map((version) => version.slice(7));
  if (!modes.every((mode) => mode.startsWith("100"))) return undefined;
  const mode = modes[1] === modes[2] ? modes[0] : modes[2];
  if (ids[1] === ids[2]) return `${mode} ${ids[0]}`;

  const [onto, before, after] = await Promise.all(ids.map((id) => git.bytes(["cat-file", "blob", id])));
  const merged = onto && before && after && mergeLines({ before, after, onto }, "onto");
  if (!merged?.isClean) return undefined;
  return `${mode} ${await git.text(["hash-object", "-w", "--no-filters", "--stdin"], merged.bytes)}`;
}
