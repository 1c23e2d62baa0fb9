import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname } from "node:path";
import { distance } from "fastest-levenshtein";
import { unlessMissing } from "../../util/errors.ts";
import { plural, someOf } from "../../util/format.ts";
import { type DecodedText, decodeText } from "../../util/text.ts";
import { OWN_FOLDER, resolveInside } from "../../workspace/paths.ts";
import type { Workbench } from "../tool.ts";

const MAX_FILE_MB = 64;

/** The place that a reading tool's `path` names: in the workspace, or a stored output. */
export function locate({ workspace, outputs }: Workbench, path: string): string {
  if (!path.startsWith("output:")) return resolveInside(workspace, path);
  const stored = outputs.pathOf(path.slice("output:".length));
  if (existsSync(stored)) return stored;
  throw new Error(`There is no ${path}. Only a result that was cut is stored, and it gives its ID.`);
}

/** Undefined if there is no such file. */
export function loadBytes(file: string, shownAs: string): Buffer | undefined {
  const stats = unlessMissing(() => statSync(file));
  if (!stats) return undefined;
  if (stats.isDirectory()) throw new Error(`${shownAs} is a folder. List it with glob.`);
  // Reading a pipe or a device could block for ever.
  if (!stats.isFile()) throw new Error(`${shownAs} is not a regular file.`);
  if (stats.size > MAX_FILE_MB * 2 ** 20)
    throw new Error(`${shownAs} is over the limit of ${MAX_FILE_MB} MB. Use grep or bash.`);
  return readFileSync(file);
}

export function loadText(
  file: string,
  shownAs: string,
  bytes = loadBytes(file, shownAs),
): DecodedText & { bytes: Buffer } {
  if (!bytes) throw missing(file, shownAs);
  const decoded = decodeText(bytes);
  if (!decoded) throw new Error(`${shownAs} is a binary file of ${bytes.length} bytes.`);
  return { ...decoded, bytes };
}

/** A file is replaced, and not written in place, which would also change a package manager's store through its links. */
export function hardLinkNote(file: string): string[] {
  const others = (unlessMissing(() => statSync(file))?.nlink ?? 1) - 1;
  if (others === 0) return [];
  return [
    `It was a hard link, and is now a file of its own: its ${plural(others, "other name")} kept the old content. To join them again, use ln -f.`,
  ];
}

/** Names what is there in its place, since a model that guessed one path will otherwise guess another. */
export function missing(file: string, shownAs: string): Error {
  let folder = dirname(file);
  while (!unlessMissing(() => statSync(folder))?.isDirectory()) folder = dirname(folder);
  const names = readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => name !== ".git" && name !== OWN_FOLDER)
    .map((entry) => entry.name + (entry.isDirectory() ? "/" : ""))
    .sort((a, b) => distance(a, basename(file)) - distance(b, basename(file)));
  const hint =
    names.length > 0 ? `The nearest folder that does holds: ${someOf(names)}.` : "Create it with write.";
  return new Error(`${shownAs} does not exist. ${hint}`);
}
