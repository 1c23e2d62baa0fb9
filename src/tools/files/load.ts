import { readFileSync, statSync } from "node:fs";
import { unlessMissing } from "../../config/errors.ts";
import { resolveInside } from "../../workspace/paths.ts";
import type { Workbench } from "../tool.ts";
import { type Decoded, decodeFile } from "./encoding.ts";

const MAX_FILE_MB = 64;

/** The place that a reading tool's `path` names: in the workspace, or a stored output. */
export function locate({ workspace, outputs }: Workbench, path: string): string {
  return path.startsWith("output:")
    ? outputs.pathOf(path.slice("output:".length))
    : resolveInside(workspace, path);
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

export function loadText(file: string, shownAs: string): Decoded & { bytes: Buffer } {
  const bytes = loadBytes(file, shownAs);
  if (!bytes) throw new Error(`${shownAs} does not exist. Find the right path with glob.`);
  const decoded = decodeFile(bytes);
  if (!decoded) throw new Error(`${shownAs} is a binary file of ${bytes.length} bytes.`);
  return { ...decoded, bytes };
}
