import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { Snapshots } from "../../src/workspace/snapshots.ts";
import { commitAll, writeFiles } from "../support/files.ts";
import { scratch } from "../support/scratch.ts";

/** A workspace with these files, committed unless `git` is false, and snapshots of it. */
export function project(files = {}, { git = true, below = "" } = {}) {
  const home = scratch();
  const root = join(home, "project");
  writeFiles(root, files);
  if (git) commitAll(root);
  const [dir, store] = [join(root, below), join(home, "store")];
  return {
    home,
    root,
    dir,
    store,
    snapshots: new Snapshots(store, dir),
    write: (more) => writeFiles(dir, more),
    read: (path) => readFileSync(join(dir, path), "latin1"),
    at: (path) => join(dir, path),
  };
}

/** Every file and link under `root`, with its permissions and bytes, read without the code under test. */
export function contents(root, folder = "") {
  const at = (path) => Buffer.concat([Buffer.from(`${root}/`), Buffer.from(path, "latin1")]);
  const entries = readdirSync(at(folder), "latin1").flatMap((name) => {
    const path = folder + name;
    const stats = lstatSync(at(path));
    if (name === ".git") return [];
    if (stats.isDirectory()) return Object.entries(contents(root, `${path}/`));
    if (stats.isSymbolicLink()) return [[path, `-> ${readlinkSync(at(path), "latin1")}`]];
    return [[path, `${(stats.mode & 0o7777).toString(8)} ${readFileSync(at(path), "latin1")}`]];
  });
  return Object.fromEntries(entries);
}

/** Enough files that the store borrows the repository's objects. */
export const MANY = Object.fromEntries(
  Array.from({ length: 250 }, (_, n) => [`many/${n}.txt`, `file ${n}\n`]),
);
