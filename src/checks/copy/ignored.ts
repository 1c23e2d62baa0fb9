import {
  constants,
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readlinkSync,
  type Stats,
  symlinkSync,
  utimesSync,
} from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { unlessMissing } from "../../util/errors.ts";
import { isDenied } from "../../workspace/snapshots/scan.ts";
import { anyRunners } from "../runners/list.ts";
import { isBoundFolder } from "./build-folders.ts";
import { type CopySite, intoCopy } from "./site.ts";
import { CACHE, isUsers, kindOf, namesIn, withoutSlash } from "./start.ts";

const BUILD_FOLDER =
  /(^|\/)(target|dist|build|out|obj|coverage|\.next|\.nuxt|\.svelte-kit|\.turbo|\.gradle|[^/]+\.egg-info)\//;
const CODE = /\.([cm]?[jt]sx?|py|pyc|go|rs|java|class|rb|php|sh|o|so|node|wasm)$/;
const LIBRARY = anyRunners(({ folders }) => folders?.linked);
const REBUILT = anyRunners(({ folders }) => folders?.rebuilt);
const WRITTEN_TO = /\.(log|db|sqlite3?|tsbuildinfo|xml|out|pid|lock)$|(^|\/)(logs?|te?mp)\//;
/** Anything this small is cloned: a setup such as `cp .env.example .env` would write through a link. */
const SMALL_BYTES = { byItself: 2 ** 20, inFolder: 64 * 2 ** 10 };
const MAX_CLONED_BYTES = 256 * 2 ** 20;

export interface Reuse {
  /** Ignored files that are not as at the start, and are reused all the same. */
  changed: string[];
  /** Ignored code and build output that was made or changed since the start. */
  leftOut: string[];
}

/**
 * Gives the copy the ignored files of the start. Folders are real and files are links, so that whatever a check
 * adds stays in the copy. A file is cloned only if it is small, or a check is likely to write into it.
 */
export async function reuseIgnored(site: CopySite): Promise<Reuse> {
  const { workspace, start } = site;
  const reuse: Reuse = { changed: [], leftOut: [] };
  const roots = start.ignored.map(withoutSlash).filter((path) => !kindOf(join(workspace, path)));
  const paths = [...roots];
  for (const [index, path] of paths.entries()) {
    const [from, to] = [join(workspace, path), join(site.path, path)];
    const stats = unlessMissing(() => lstatSync(from));
    if (
      !stats ||
      (stats.isFile() && isDenied(workspace, path)) ||
      CACHE.test(basename(path)) ||
      REBUILT.test(path)
    )
      continue;
    if (stats.isDirectory()) {
      if (isBoundFolder(from)) continue;
      mkdirSync(to, { recursive: true });
      for (const name of namesIn(from)) paths.push(join(path, name));
      await new Promise(setImmediate);
      site.signal.throwIfAborted();
      continue;
    }
    const changed = !isUsers(start, stats.ctimeMs);
    // An editor may have replaced a file that is known by name, such as .env.
    const isNew = index >= roots.length && !isUsers(start, stats.birthtimeMs);
    if (changed && (isNew || CODE.test(path) || BUILD_FOLDER.test(path) || stats.isSymbolicLink())) {
      reuse.leftOut.push(path);
    } else if (!existsSync(to)) {
      if (changed && !path.endsWith(".log")) reuse.changed.push(path);
      mkdirSync(dirname(to), { recursive: true });
      const small = index < roots.length ? SMALL_BYTES.byItself : SMALL_BYTES.inFolder;
      if (stats.isSymbolicLink()) relink(site, from, to);
      else if (needsOwn(path, stats, changed || stats.size <= small)) clone(from, to, stats);
      else symlinkSync(from, to);
    }
  }
  return reuse;
}

/** Makes at `to` a link like the one at `from`. If that leads into the workspace, this leads into the copy. */
export function relink(site: CopySite, from: string, to: string): void {
  symlinkSync(intoCopy(site, resolve(dirname(from), readlinkSync(from))), to);
}

function needsOwn(path: string, stats: Stats, isSmallOrChanged: boolean): boolean {
  if (!stats.isFile() || stats.size > MAX_CLONED_BYTES || LIBRARY.test(path)) return false;
  // Through a link, code would import its neighbours from the workspace.
  return isSmallOrChanged || BUILD_FOLDER.test(path) || WRITTEN_TO.test(path) || CODE.test(path);
}

function clone(from: string, to: string, { atimeMs, mtimeMs }: Stats): void {
  copyFileSync(from, to, constants.COPYFILE_FICLONE);
  utimesSync(to, atimeMs / 1000, mtimeMs / 1000);
}
