import { lstatSync, readlinkSync } from "node:fs";
import { dirname, isAbsolute, join, relative, sep } from "node:path";
import { unlessMissing } from "../util/errors.ts";

/** The only folder of the workspace that is ours. */
export const OWN_FOLDER = ".untildone";

const MAX_LINKS = 40;

export function isInside(root: string, path: string): boolean {
  return relative(root, path).split(sep)[0] !== "..";
}

/** Where `path` really leads, with every link followed. Throws unless that is inside the workspace. */
export function resolveInside(workspace: string, path: string): string {
  const real = follow(workspace, path, { links: 0 });
  if (isInside(workspace, real)) return real;
  throw new Error(`${path} leads outside the workspace. Use a path inside it, relative to its root.`);
}

/** As `realpath`, but also for paths that do not exist yet, such as the target of a dangling link. */
function follow(from: string, path: string, seen: { links: number }): string {
  let current = isAbsolute(path) ? sep : from;
  for (const part of path.split(sep)) {
    const next = join(current, part);
    if (!unlessMissing(() => lstatSync(next))?.isSymbolicLink()) current = next;
    else if (++seen.links > MAX_LINKS) throw new Error(`${path} is a loop of symbolic links.`);
    else current = follow(dirname(next), readlinkSync(next), seen);
  }
  return current;
}
