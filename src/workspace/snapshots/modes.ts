import { constants } from "node:fs";
import { OWN_FOLDER } from "../paths.ts";
import type { Edit } from "./write-tree.ts";

/** Git knows only "executable or not". Any other permissions are listed in this file of the tree. */
export const MODES_FILE = `${OWN_FOLDER}/modes.json`;

export const LINK = "120000";
export const EXECUTABLE = "100755";
export const PLAIN = "100644";

/** Git, or a cache of its answers. */
export interface Reader {
  text(args: string[], input?: string): Promise<string>;
}

/** The permissions of the files that do not have the usual ones. */
export type Modes = Map<string, number>;

export function gitMode(mode: number): string {
  if ((mode & constants.S_IFMT) === constants.S_IFLNK) return LINK;
  return mode & 0o100 ? EXECUTABLE : PLAIN;
}

export function usualPermissions(mode: string, umask: number): number {
  return (mode === EXECUTABLE ? 0o777 : 0o666) & ~umask;
}

export function unusualPermissions(mode: number, umask: number): number | undefined {
  const kind = gitMode(mode);
  const permissions = mode & 0o7777;
  return kind === LINK || permissions === usualPermissions(kind, umask) ? undefined : permissions;
}

export async function readModes(git: Reader, tree: string): Promise<Modes> {
  const answer = await git.text(["cat-file", "--batch"], `${tree}:${MODES_FILE}\n`);
  return new Map(JSON.parse(answer.split("\n")[1] || "[]"));
}

export function modesEdit(modes: Modes): Edit {
  if (modes.size === 0) return { path: MODES_FILE };
  const sorted = [...modes].sort(([a], [b]) => (a < b ? -1 : 1));
  return { path: MODES_FILE, mode: PLAIN, content: { bytes: Buffer.from(JSON.stringify(sorted)) } };
}
