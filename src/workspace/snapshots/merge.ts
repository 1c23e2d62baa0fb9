import type { Git } from "../git.ts";
import { mergeLines, type Side } from "../merge-lines.ts";
import { foldersOf } from "../names.ts";
import { type Difference, differences, renames, type TreeEntry } from "./differences.ts";
import { LINK, modesEdit, readModes } from "./modes.ts";
import { type Edit, writeTree } from "./write-tree.ts";

export type Trees = Record<"before" | Side, string>;

export interface Merged {
  tree: string;
  /** Paths where the changes that `onto` has of its own were in the way. */
  conflicts: string[];
}

/** Says whose lines stay in a file where both sides changed the same. With no answer, the file stays whole as in `onto`. */
export type Resolver = (path: string, versions: { before?: Buffer; after?: Buffer }) => Side | undefined;

/** One file on the three sides. A side that has moved it has it under another path. */
interface Versions {
  /** Where the result belongs. */
  path: string;
  before?: TreeEntry;
  after?: TreeEntry;
  onto?: TreeEntry;
}

/** The snapshot `onto`, with the changes that lead from `before` to `after`. It follows files that either side moved. */
export async function mergeTrees(git: Git, trees: Trees, resolve?: Resolver): Promise<Merged> {
  if (trees.before === trees.after) return { tree: trees.onto, conflicts: [] };
  if (trees.before === trees.onto) return { tree: trees.after, conflicts: [] };
  const [changes, own] = await Promise.all([
    differences(git, trees.before, trees.after),
    differences(git, trees.before, trees.onto),
  ]);
  const edits = new Map<string, Edit>();
  const conflicts = new Set<string>();
  for (const file of await versionsOf(git, trees, changes, own)) {
    const { edit, isClean } = await mergeFile(git, file, resolve);
    if (edit) edits.set(file.path, edit);
    if (!isClean) conflicts.add(file.path);
  }

  // Git would let a file take the place of a folder, or a folder that of a file, without a word.
  const staying = own.filter(({ path, status }) => status !== "deleted" && !edits.has(path));
  const files = new Set(staying.map(({ path }) => `${path}/`));
  const folders = new Set(staying.flatMap(({ path }) => foldersOf(path)));
  for (const { path, mode } of edits.values()) {
    if (!mode || !(folders.has(`${path}/`) || foldersOf(path).some((folder) => files.has(folder)))) continue;
    conflicts.add(path);
    if (resolve?.(path, {}) !== "after") edits.delete(path);
  }

  const modes = await mergeModes(git, trees, edits, conflicts);
  return { tree: await writeTree(git, trees.onto, [...edits.values(), modes]), conflicts: [...conflicts] };
}

async function versionsOf(
  git: Git,
  trees: Trees,
  changes: Difference[],
  own: Difference[],
): Promise<Versions[]> {
  const ownAt = new Map(own.filter(({ was, entry }) => was || entry).map((change) => [change.path, change]));
  const files = new Map<string, Versions>();
  for (const { path, was, entry } of changes) {
    if (was || entry)
      files.set(path, {
        path,
        before: was,
        after: entry,
        onto: ownAt.has(path) ? ownAt.get(path)?.entry : was,
      });
  }
  // A move matters only where one side has removed a file that the other has edited.
  const contested = [...files.values()].filter(
    ({ before, after, onto }) => before && !after !== !onto && !isSame(before, after ?? onto),
  );
  if (contested.length === 0) return [...files.values()];

  const [moved, ownMoved] = await Promise.all([
    renames(git, trees.before, trees.after),
    renames(git, trees.before, trees.onto),
  ]);
  for (const { path: old, before, after, onto } of contested) {
    const path = (after ? ownMoved : moved).get(old);
    if (path === undefined || (after ? files : ownAt).has(path)) continue;
    if (after) files.delete(old);
    else files.set(old, { path: old, before: onto, onto });
    files.set(path, {
      path,
      before,
      after: after ?? files.get(path)?.after,
      onto: onto ?? ownAt.get(path)?.entry,
    });
  }
  return [...files.values()];
}

async function mergeFile(
  git: Git,
  { path, before, after, onto }: Versions,
  resolve?: Resolver,
): Promise<{ edit?: Edit; isClean: boolean }> {
  const take = (entry?: TreeEntry): Edit =>
    entry ? { path, mode: entry.mode, content: { blob: entry.blob } } : { path };
  if (isSame(onto, before) || isSame(onto, after)) return { edit: take(after), isClean: true };
  if (isSame(after, before)) return { edit: take(onto), isClean: true };

  const [was, is, there] = await Promise.all(
    [before, after, onto].map((entry) => entry && git.bytes(["cat-file", "blob", entry.blob])),
  );
  const winner = resolve?.(path, { before: was, after: is });
  const isFile = [before, after, onto].every((entry) => entry?.mode !== LINK);
  const merged =
    isFile && was && is && there && mergeLines({ before: was, after: is, onto: there }, winner ?? "onto");
  const mode = (after?.mode === before?.mode ? onto : after)?.mode;
  if (merged && mode && (merged.isClean || winner))
    return { edit: { path, mode, content: { bytes: merged.bytes } }, isClean: merged.isClean };
  return { edit: take(winner === "after" ? after : onto), isClean: false };
}

async function mergeModes(
  git: Git,
  trees: Trees,
  edits: ReadonlyMap<string, Edit>,
  conflicts: ReadonlySet<string>,
): Promise<Edit> {
  const [before, after, modes] = await Promise.all([
    readModes(git, trees.before),
    readModes(git, trees.after),
    readModes(git, trees.onto),
  ]);
  for (const path of new Set([...before.keys(), ...after.keys()])) {
    const permissions = after.get(path);
    const isWritten = edits.get(path)?.mode !== undefined;
    if (permissions === before.get(path) || (conflicts.has(path) && !isWritten)) continue;
    if (permissions === undefined) modes.delete(path);
    else modes.set(path, permissions);
  }
  for (const { path, mode } of edits.values()) if (!mode) modes.delete(path);
  return modesEdit(modes);
}

function isSame(one: TreeEntry | undefined, other: TreeEntry | undefined): boolean {
  return one?.mode === other?.mode && one?.blob === other?.blob;
}
