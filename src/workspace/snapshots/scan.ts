import { accessSync, constants, lstatSync, type Stats } from "node:fs";
import { setImmediate as yieldToEvents } from "node:timers/promises";
import { codeOf, unlessMissing } from "../../util/errors.ts";
import { onDisk } from "../names.ts";
import { textOf } from "../repository.ts";
import type { Found, Listings } from "./listings.ts";
import { Rules } from "./rules.ts";
import { isStampOf, stampOf } from "./stamp.ts";
import type { Start } from "./start.ts";

const MAX_FILE_BYTES = 2 ** 30;

const NEVER = /^\.git$|\.untildone-draft$/i;
/** Files by which a cache (Cargo's `target`, for one) or a Python environment declares itself. */
const CACHE_MARKS = ["CACHEDIR.TAG", "pyvenv.cfg"];
const FILES_BETWEEN_YIELDS = 2000;

export interface Scope {
  workspace: string;
  listings: Listings;
  start: Start;
  held: ReadonlySet<string>;
  excluded: ReadonlySet<string>;
  /** Told of each folder before its rules are looked up. The first scan fills in `start` from here. */
  onFolder?(folder: string, names: readonly string[], stats: Stats): Promise<void>;
}

export interface Scan {
  files: Found[];
  ignored: string[];
  tooLarge: string[];
  /** Files and folders that we may not read. */
  unreadable: string[];
}

/** Finds the files that a snapshot holds. A new one must pass both the rules of the start and those of now. */
export async function scan({ workspace, listings, start, held, excluded, onFolder }: Scope): Promise<Scan> {
  const found: Scan = { files: [], ignored: [], tooLarge: [], unreadable: [] };
  const frozen = new Set(start.ignored.map((path) => path.replace(/\/$/, "")));
  const user = process.getuid?.();
  let seen = 0;

  async function visit(folder: string, stats: Stats, [outerThen, outerNow]: [Rules, Rules]): Promise<void> {
    const listing = listings.of(folder, stats);
    if (!listing) return void found.unreadable.push(folder);
    const { names, entries } = listing;
    if (folder && !held.has(folder) && CACHE_MARKS.some((mark) => names.includes(mark)))
      return void found.ignored.push(folder);
    await onFolder?.(folder, names, stats);

    const excludes = start.nested[folder];
    const anew = excludes === undefined ? undefined : Rules.initial().add(folder, excludes);
    const textThen = start.rules[folder] ?? "";
    const textNow = names.includes(".gitignore") ? textOf(onDisk(workspace, `${folder}.gitignore`)) : "";
    const then = (anew ?? outerThen).add(folder, textThen);
    const isSame = textNow === textThen && (anew || outerNow === outerThen);
    const now = isSame ? then : (anew ?? outerNow).add(folder, textNow);

    for (const listed of entries) {
      if (++seen % FILES_BETWEEN_YIELDS === 0) await yieldToEvents();
      const { name, path, location } = listed;
      if (!listed.held && (NEVER.test(name) || excluded.has(path))) continue;
      const stats = unlessMissing(() => lstatSync(location));
      if (!stats) continue;
      // Nearly every file is one that an earlier scan took, and is as it was.
      if (listed.held && isStampOf(listed.held.stamp, stats)) {
        found.files.push(listed.held);
        continue;
      }
      if (!(stats.isFile() || stats.isDirectory() || stats.isSymbolicLink())) continue;
      const entry = stats.isDirectory() ? `${path}/` : path;
      const isIgnored = !held.has(entry) && (frozen.has(path) || then.ignores(entry) || now.ignores(entry));

      if (isIgnored) found.ignored.push(entry);
      else if (stats.isDirectory()) await visit(entry, stats, [then, now]);
      // At the start only the user's index holds a path, which is no reason to store that much.
      else if (stats.size > MAX_FILE_BYTES && (onFolder || !held.has(path))) found.tooLarge.push(path);
      else if (stats.isFile() && !(stats.uid === user && stats.mode & 0o400) && isDenied(workspace, path))
        found.unreadable.push(path);
      else {
        const file = { path, stamp: stampOf(stats) };
        found.files.push(file);
        if (held.has(path)) listed.held = file;
      }
    }
  }

  const outer = outerRules(start);
  listings.begin();
  await visit("", lstatSync(workspace), [outer, outer]);
  return found;
}

export function outerRules({ prefix, outerRules }: Pick<Start, "prefix" | "outerRules">): Rules {
  return outerRules.reduce((rules, [folder, text]) => rules.addFromTop(folder, text), Rules.initial(prefix));
}

export function isDenied(workspace: string, path: string): boolean {
  try {
    accessSync(onDisk(workspace, path), constants.R_OK | (path.endsWith("/") ? constants.X_OK : 0));
    return false;
  } catch (error) {
    return codeOf(error) === "EACCES" || codeOf(error) === "EPERM";
  }
}
