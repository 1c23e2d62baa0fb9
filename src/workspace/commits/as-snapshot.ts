import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Git } from "../git.ts";
import { foldersOf, onDisk } from "../names.ts";
import { OWN_FOLDER } from "../paths.ts";
import { LINK } from "../snapshots/modes.ts";
import type { Edit } from "../snapshots/write-tree.ts";
import type { Snapshots } from "../snapshots.ts";
import { commitListing, ownIndex } from "./listing.ts";

const SUBMODULE = "160000";

/** The workspace as a checkout of `commit` would have it. That is the snapshot `like`, if no file differs from it. */
export async function snapshotOfCommit(
  snapshots: Snapshots,
  { commit, like, scratch }: Record<"commit" | "like" | "scratch", string>,
): Promise<string> {
  const { prefix, gitDir } = snapshots.start;
  mkdirSync(scratch, { recursive: true });
  const top = mkdtempSync(join(scratch, "checkout-"));
  const git = new Git(top, { GIT_DIR: gitDir ?? "", GIT_WORK_TREE: top, ...ownIndex(`${top}.index`) });
  try {
    const committed = new Map(
      [...(await commitListing(git, commit))]
        .filter(([path]) => path.startsWith(prefix) && !path.startsWith(`${prefix}${OWN_FOLDER}/`))
        .map(([path, file]) => [path.slice(prefix.length), file]),
    );
    const stored = new Map(
      (await snapshots.entries(like)).map(({ path, mode, hash }) => [path, `${mode} ${hash}`]),
    );
    // A commit only names a submodule, so its files stay as they are.
    const isSubmodule = (path: string): boolean => committed.get(path)?.startsWith(SUBMODULE) === true;
    const absent = [...stored.keys()].filter(
      (path) => !committed.has(path) && !foldersOf(path).some((folder) => isSubmodule(folder.slice(0, -1))),
    );
    const differing = [...committed].filter(
      ([path, file]) => stored.get(path) !== file && !isSubmodule(path),
    );

    // Checked out, since a commit has converted bytes and a snapshot raw ones.
    await git.text(["read-tree", commit]);
    await git.text(
      ["checkout-index", "-z", "--stdin"],
      differing.map(([path]) => `${prefix}${path}\0`).join(""),
    );
    const written = differing.map(([path, entry]): Edit => {
      const [mode, file] = [entry.slice(0, 6), onDisk(top, prefix + path)];
      return { path, mode, content: mode === LINK ? { link: file } : { file } };
    });
    return await snapshots.withEdits(like, [...absent.map((path) => ({ path })), ...written]);
  } finally {
    for (const path of [top, `${top}.index`]) rmSync(path, { recursive: true, force: true });
  }
}
