// A run as one git tree: its files under `run/`, and each of its snapshots under `snapshots/`.

import { readdirSync, readFileSync, statSync } from "node:fs";
import type { RunFolder } from "../../store/run-folder.ts";
import { unlessMissing } from "../../util/errors.ts";
import { ownIndex } from "../../workspace/commits/listing.ts";
import type { Git } from "../../workspace/git.ts";
import { storeGit } from "../../workspace/snapshots/store.ts";

export const MANIFEST = "relay.json";
/** The run's commits that the job's repository lacks. */
export const COMMITS = "commits.bundle";
/** The two commits that a merge's run started from. */
export const MERGE = "merge.json";

const NAMING_TREES = ["journal.jsonl", "snapshots.git/ledger.jsonl"];
const FILES = [...NAMING_TREES, "snapshots.git/start.json", "receipt.json", "results.json", COMMITS, MERGE];
/** The model can do without a stored output, and hosts refuse large files. */
const LARGEST_OUTPUT = 1024 * 1024;

/** Writes the tree into the run's snapshot store. A run that has no snapshot yet has nothing to keep. */
export async function pack(folder: RunFolder): Promise<string> {
  const git = inFolder(folder);
  const sizeOf = (path: string): number => statSync(folder.file(path), { throwIfNoEntry: false })?.size ?? 0;
  const inside = (path: string): string[] =>
    (unlessMissing(() => readdirSync(folder.file(path))) ?? []).map((name) => `${path}/${name}`);
  const add = (paths: string[]): Promise<string> =>
    git.text(
      ["update-index", "--add", "--remove", "-z", "--stdin"],
      paths.map((path) => `${path}\0`).join(""),
    );
  const hasSnapshot = sizeOf("snapshots.git/start.json") > 0;
  await add([MANIFEST, ...(hasSnapshot ? FILES : [])]);
  // Other attempts go on meanwhile, so what the journal names is listed only once the journal is stored.
  if (hasSnapshot)
    await add([...inside("evidence"), ...inside("outputs").filter((path) => sizeOf(path) <= LARGEST_OUTPUT)]);

  const snapshots = (await treesNamed(folder, git)).map((tree) => [tree, tree] as const);
  return treeOf(git, [
    ["run", await git.text(["write-tree"])],
    ...(snapshots.length > 0 ? [["snapshots", await treeOf(git, snapshots)] as const] : []),
  ]);
}

/** Writes the run's files from a commit that its snapshot store has. */
export async function unpack(folder: RunFolder, commit: string): Promise<void> {
  const git = inFolder(folder);
  await git.text(["read-tree", `${commit}:run`]);
  await git.text(["checkout-index", "--all", "--force", "--index"]);
}

/** No ref leads to a snapshot. Going by the text finds them in every kind of event. */
async function treesNamed(folder: RunFolder, git: Git): Promise<string[]> {
  const texts = NAMING_TREES.map((path) => unlessMissing(() => readFileSync(folder.file(path), "latin1")));
  const hashes = new Set(texts.flatMap((text) => text?.match(/(?<=")[0-9a-f]{40}(?=")/g) ?? []));
  const found = await git.text(
    ["cat-file", "--batch-check"],
    [...hashes].map((hash) => `${hash}\n`).join(""),
  );
  return found.match(/^\w+(?= tree )/gm) ?? [];
}

function treeOf(git: Git, folders: (readonly [name: string, tree: string])[]): Promise<string> {
  return git.text(["mktree"], folders.map(([name, tree]) => `040000 tree ${tree}\t${name}\n`).join(""));
}

function inFolder(folder: RunFolder): Git {
  const { snapshots, path } = folder;
  return storeGit(path).with({
    GIT_DIR: snapshots,
    GIT_WORK_TREE: path,
    ...ownIndex(folder.file("relay.index")),
  });
}
