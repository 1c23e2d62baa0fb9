import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import type { Grant } from "../command.ts";

/** What a run's commands can touch. What it does not name, they can read and not change. Paths are absolute. */
export interface Policy {
  workspace: string;
  /** The folder that the workspace is a copy of. It can be read, even if it is inside `own`. */
  source?: string;
  /** With links followed already, so that no command can redirect one later. */
  writable: string[];
  /** Exceptions inside what is writable. */
  readOnly: string[];
  /** Unreadable, unless `readable`, `writable` or `sockets` names the same path or one inside. */
  credentials: string[];
  readable: string[];
  sockets: string[];
  /** Unreadable, whatever the settings say. */
  own: string[];
  /** For hidden checks alone. */
  hidden: string[];
  /** What the work needs of the machine's `/tmp` and `/run`, which are otherwise out of sight. */
  borrowed: string[];
  network: boolean;
}

export function granting(
  policy: Policy,
  { writable = [], readOnly = [], readable = [], onlyReads }: Grant,
): Policy {
  const sealed = onlyReads
    ? policy.writable.filter((path) => isWithin(policy.workspace, path) || /\/\.git(\/|$)/.test(path))
    : [];
  return {
    ...policy,
    writable: [...policy.writable.filter((path) => !sealed.includes(path)), ...realPaths(writable)],
    readOnly: [...policy.readOnly, ...readOnly, ...sealed],
    readable: [...policy.readable, ...readable, ...sealed],
  };
}

/** Both are absolute and normal. A path is within itself. */
export function isWithin(root: string, path: string): boolean {
  return path === root || path.startsWith(root === "/" ? root : `${root}/`);
}

/** A path as a person types it: absolute, under `~` or `$HOME`, or relative to `from`. */
export function expand(path: string, from: string): string {
  return resolve(
    from,
    path.replace(/^(~|\$HOME|\$\{HOME\})(?=\/|$)/, () => homedir()),
  );
}

/** Undefined for what is not there, or out of our own reach. */
export function realPath(path: string): string | undefined {
  try {
    // Most paths that we ask about are missing, and an exception is slow.
    return existsSync(path) ? realpathSync.native(path) : undefined;
  } catch {
    return undefined;
  }
}

export function realPaths(paths: readonly string[]): string[] {
  return [...new Set(paths.flatMap((path) => realPath(path) ?? []))];
}
