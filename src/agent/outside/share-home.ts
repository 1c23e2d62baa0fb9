import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  renameSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join, resolve } from "node:path";
import type { Grant } from "../../process/command.ts";
import type { Warn } from "../../store/warn.ts";
import type { Home } from "./homes.ts";

/** What settings start or import, such as a status line's script, and Claude Code's list of MCP servers. */
const BESIDE_SETTINGS = /\.((ba|z)?sh|py|rb|[cm]?[jt]s|md|toml)$|^(bin|scripts|\.claude\.json)$/;

export interface SharedHome {
  grant: Grant;
  /** For when the agent's process is gone. */
  release(warn: Warn): void;
}

/**
 * Opens an agent's folder to its sandbox. The folder itself must be writable, since a login is refreshed by putting a
 * new file in its place. So its settings are held one by one, or a command could leave there what later runs outside.
 */
export function shareHome(
  { folder, settings, blanks, alsoReads }: Home,
  alsoWrites: string[] = [],
): SharedHome {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const names = [...Object.keys(blanks), ...settings.split(" ")];
  // Only what exists can be made read-only.
  for (const name of names.filter((name) => !isThere(resolve(folder, name)))) {
    const blank = blanks[name];
    if (blank !== undefined) writeFileSync(join(folder, name), blank, { flag: "a" });
    else if (name.endsWith("/")) mkdirSync(join(folder, name), { recursive: true });
  }
  const beside = readdirSync(folder).filter((name) => BESIDE_SETTINGS.test(name));
  const paths = [...new Set([...names, ...beside].map((name) => resolve(folder, name)))];
  // No mount holds a gap, or a link itself.
  const loose = paths
    .map((path) => ({ path, link: linkAt(path) }))
    .filter(({ path, link }) => link !== undefined || !existsSync(path));
  return {
    grant: { writable: [folder, ...alsoWrites], readOnly: paths, readable: alsoReads },
    release(warn) {
      for (const { path, link } of loose) putBack(path, link, warn);
    },
  };
}

function putBack(path: string, link: string | undefined, warn: Warn): void {
  if (link !== undefined && linkAt(path) === link) return;
  if (isThere(path)) {
    const aside = `${path}.set-aside-${Date.now()}`;
    renameSync(path, aside);
    warn(
      `${path} was written while the agent worked, and would be obeyed outside the sandbox. It is now ${aside}. If it is yours, move it back.`,
    );
  }
  if (link !== undefined) symlinkSync(link, path);
}

function isThere(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
}

function linkAt(path: string): string | undefined {
  return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? readlinkSync(path) : undefined;
}
