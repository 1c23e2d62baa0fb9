import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { writeAtomically } from "../../util/atomic-file.ts";
import { unlessMissing } from "../../util/errors.ts";
import { Git } from "../git.ts";

export const EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";

// Git does not flush loose objects unless told to. The second key tells it before version 2.36.
const CONFIG = `[core]
repositoryformatversion = 0
bare = true
fsync = objects,pack-metadata
fsyncObjectFiles = true
compression = 1
bigFileThreshold = 16m
attributesFile = /dev/null
protectNTFS = false
protectHFS = false
`;

/** What `git init --bare` would make, without the process. */
export function createStore(store: string): void {
  for (const folder of ["objects/pack", "refs"]) mkdirSync(join(store, folder), { recursive: true });
  writeAtomically(join(store, "config"), CONFIG);
  writeAtomically(join(store, "HEAD"), "ref: refs/heads/none\n");
}

/** Git on the store alone: it has no working tree, no index, and none of the user's settings. */
export function storeGit(store: string): Git {
  return new Git(store, {
    GIT_DIR: ".",
    GIT_CONFIG_GLOBAL: "/dev/null",
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_CONFIG_COUNT: "0",
    GIT_ATTR_NOSYSTEM: "1",
  });
}

/** Removes the half-written packs and objects, and the crash reports, of a git that was killed. */
export function removeTemporaryFiles(store: string): void {
  const namesIn = (folder: string): string[] => unlessMissing(() => readdirSync(folder)) ?? [];
  const objects = join(store, "objects");
  for (const folder of [store, objects, ...namesIn(objects).map((name) => join(objects, name))]) {
    for (const name of namesIn(folder).filter((name) => /^(tmp_|fast_import_crash_)/.test(name)))
      rmSync(join(folder, name), { recursive: true, force: true });
  }
}
