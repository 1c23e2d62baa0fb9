import { createHash } from "node:crypto";
import { existsSync, lstatSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { unlessMissing } from "../../config/errors.ts";
import type { Snapshots } from "../../workspace/snapshots.ts";

/** File times come from a clock that lags by up to one tick of the kernel. */
const CLOCK_TICK_MS = 20;

/** What tools derive by themselves. It is never reused, and a change to it means nothing. */
export const CACHE =
  /^(__pycache__|\.(pytest|mypy|ruff)_cache|\.cache|\.vite|\.vite-temp|\.vitest|\.tmp|\.nyc_output|\.eslintcache|\.coverage|\.DS_Store)$/;

/** What a snapshot does not hold, as it was before the model did anything. */
export const StartingState = z.object({
  /** A file whose inode changed after this, in milliseconds, is not as it was. */
  at: z.number(),
  /** Folders end in "/". */
  ignored: z.array(z.string()),
  /** The fingerprint of each folder of installed dependencies. */
  dependencies: z.record(z.string(), z.string()),
});
export type StartingState = z.infer<typeof StartingState>;

export async function surveyStart(site: {
  workspace: string;
  snapshots: Snapshots;
  tree: string;
}): Promise<StartingState> {
  const { workspace } = site;
  const ignored = outermost(await site.snapshots.ignoredAtStart());
  const dependencies: StartingState["dependencies"] = {};
  for (const path of ignored.map((each) => each.replace(/\/$/, ""))) {
    const folder = join(workspace, path);
    if (kindOf(folder)) dependencies[path] = await fingerprintOf(folder);
  }
  const at = Date.now() + 1;
  await sleep(CLOCK_TICK_MS);
  return { at, ignored, dependencies };
}

export function kindOf(folder: string): "node" | "python" | undefined {
  if (basename(folder) === "node_modules" && existsSync(folder)) return "node";
  return existsSync(join(folder, "pyvenv.cfg")) ? "python" : undefined;
}

/** Goes by the inodes' change times, which no program can set back, so no file has to be read. */
export async function fingerprintOf(root: string): Promise<string> {
  const hash = createHash("sha256");
  const folders = [""];
  for (const folder of folders) {
    for (const name of namesIn(join(root, folder)).filter((each) => !CACHE.test(each))) {
      const path = join(folder, name);
      const stats = unlessMissing(() => lstatSync(join(root, path)));
      if (stats?.isDirectory()) folders.push(path);
      else hash.update(`${path}\0${stats?.size}\0${stats?.ctimeMs}\0`);
    }
    await new Promise(setImmediate);
  }
  return hash.digest("hex");
}

export function namesIn(folder: string): string[] {
  return unlessMissing(() => readdirSync(folder).sort()) ?? [];
}

/** Whether a file, or a folder and all in it, is still as it was at the start. */
export function isUntouched(path: string, start: StartingState): boolean {
  const stats = unlessMissing(() => lstatSync(path));
  if (!stats || stats.ctimeMs > start.at) return false;
  return !stats.isDirectory() || namesIn(path).every((name) => isUntouched(join(path, name), start));
}

/** Git lists a folder that ignores itself, and then its contents too. */
function outermost(paths: readonly string[]): string[] {
  const kept: string[] = [];
  for (const path of paths.toSorted()) {
    const last = kept.at(-1);
    if (!(last?.endsWith("/") && path.startsWith(last))) kept.push(path);
  }
  return kept;
}
