import { createHash } from "node:crypto";
import { existsSync, lstatSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { unlessMissing } from "../../util/errors.ts";
import { OWN_FOLDER } from "../../workspace/paths.ts";
import { isDenied } from "../../workspace/snapshots/scan.ts";
import type { Snapshots } from "../../workspace/snapshots.ts";
import { foldersAbove } from "../protection/reference.ts";

/** File times come from a clock that lags by up to one tick of the kernel. */
const CLOCK_TICK_MS = 20;

/** What tools derive by themselves. It is never reused, and a change to it means nothing. */
export const CACHE =
  /^(__pycache__|\.(pytest|mypy|ruff)_cache|\.[tn]ox|\.cache|\.vite|\.vite-temp|\.vitest|\.tmp|\.nyc_output|\.eslintcache|\.coverage|\.DS_Store)$/;

/** What a snapshot does not hold, as it was before the model did anything. */
export const StartingState = z.object({
  /** When nothing of ours was running, in milliseconds. A file that last changed in one of these is the user's. */
  absences: z.array(z.tuple([z.number(), z.number()])),
  /** Folders end in "/". */
  ignored: z.array(z.string()),
  /** The fingerprint of each folder of installed dependencies. */
  dependencies: z.record(z.string(), z.string()),
});
export type StartingState = z.infer<typeof StartingState>;

interface Surveyed {
  workspace: string;
  snapshots: Snapshots;
  tree: string;
}

export async function surveyStart({ workspace, snapshots }: Surveyed): Promise<StartingState> {
  const ignored = outermost(await snapshots.ignoredAtStart());
  const dependencies = await fingerprints(workspace, ignored, () => true);
  return { absences: [await absenceSince(0)], ignored, dependencies };
}

/**
 * Takes in what the user did to ignored files while the run lay still, such as writing the .env that it
 * was blocked for. `since` is when the run ended, in milliseconds, and `tree` is the files as they are.
 */
export async function surveyAgain(
  site: Surveyed,
  start: StartingState,
  since: number,
): Promise<StartingState> {
  const { workspace } = site;
  const renewed = { ...start, absences: [...start.absences, await absenceSince(since)] };
  const files = await site.snapshots.list(site.tree);
  const folders = new Set([".", ...files.flatMap(foldersAbove)]);
  const known = new Set([...files, ...folders, ...start.ignored.map(withoutSlash)]);
  const added = [...folders]
    .flatMap((folder) => namesIn(join(workspace, folder)).map((name) => join(folder, name)))
    .filter((path) => !known.has(path) && ![".git", OWN_FOLDER].includes(basename(path)))
    .flatMap((path) => {
      const stats = lstatSync(join(workspace, path), { throwIfNoEntry: false });
      return stats && isUsers(renewed, stats.ctimeMs) ? [stats.isDirectory() ? `${path}/` : path] : [];
    });
  const ignored = outermost([...start.ignored, ...added]);
  const installed = await fingerprints(workspace, ignored, (folder) => isUntouched(`${folder}/`, renewed));
  return { ...renewed, ignored, dependencies: { ...start.dependencies, ...installed } };
}

export function isUsers({ absences }: StartingState, time: number): boolean {
  return absences.some(([from, to]) => from <= time && time <= to);
}

export function withoutSlash(path: string): string {
  return path.replace(/\/$/, "");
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

/** None, in a folder that we may not read. The start of the run has warned of it. */
export function namesIn(folder: string): string[] {
  if (isDenied(folder, "./")) return [];
  return unlessMissing(() => readdirSync(folder).sort()) ?? [];
}

/** Whether a file, or every file in a folder, is as the user left it. */
export function isUntouched(path: string, start: StartingState): boolean {
  const stats = unlessMissing(() => lstatSync(path));
  if (!stats?.isDirectory()) return stats !== undefined && isUsers(start, stats.ctimeMs);
  return namesIn(path).every((name) => CACHE.test(name) || isUntouched(join(path, name), start));
}

async function fingerprints(
  workspace: string,
  ignored: readonly string[],
  counts: (folder: string) => boolean,
): Promise<Record<string, string>> {
  const found: Record<string, string> = {};
  for (const path of ignored.map(withoutSlash)) {
    const folder = join(workspace, path);
    if (kindOf(folder) && counts(folder)) found[path] = await fingerprintOf(folder);
  }
  return found;
}

async function absenceSince(from: number): Promise<[number, number]> {
  const to = Date.now() + 1;
  await sleep(CLOCK_TICK_MS);
  return [from, to];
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
