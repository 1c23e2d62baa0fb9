import { mkdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Rule } from "./rules.ts";

/** Others' temporary files are here, and the sockets of Docker, the desktop and the user's agents. */
export const PRIVATE_FOLDERS = ["/tmp", "/var/tmp", "/run"];

/** Where, in the run's folder, the commands' own `/tmp` is kept. */
export const SHARED_FOLDER = "shared";

/** Root can change these with no capability at all. */
const KERNEL_CONTROLS = ["/proc/sys", "/proc/sysrq-trigger"];

/** bubblewrap's arguments for these rules. What the mounts need of their own goes in `folder`. */
export function mountArguments(rules: readonly Rule[], folder: string): string[] {
  const [shared, empty] = [join(folder, SHARED_FOLDER), join(folder, "empty")];
  mkdirSync(shared, { recursive: true });
  writeFileSync(empty, "");
  const isFolder = (path: string): boolean =>
    statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;
  const mount = ({ path, access }: Rule): string[] => {
    if (access !== "none") return [access === "write" ? "--bind" : "--ro-bind", path, path];
    return isFolder(path) ? ["--tmpfs", path] : ["--ro-bind", empty, path];
  };
  const { XDG_RUNTIME_DIR = "" } = process.env;
  return [
    ...mount(rules.findLast(({ path }) => path === "/") ?? { path: "/", access: "read" }),
    ...["--dev-bind", "/dev", "/dev", "--bind", "/proc", "/proc"],
    ...(process.getuid?.() === 0 ? KERNEL_CONTROLS.flatMap((path) => ["--ro-bind-try", path, path]) : []),
    ...PRIVATE_FOLDERS.filter(isFolder).flatMap((path) =>
      path === "/run" ? ["--tmpfs", path] : ["--bind", shared, path],
    ),
    ...(XDG_RUNTIME_DIR.startsWith("/run/") ? ["--dir", XDG_RUNTIME_DIR] : []),
    ...rules.filter(({ path }) => path !== "/").flatMap(mount),
    // Last, because what is let in below a hidden folder needs a place made for it.
    ...rules.flatMap(({ path, access }) =>
      access === "none" && isFolder(path) ? ["--remount-ro", path] : [],
    ),
  ];
}

/**
 * A table for mount(8) that makes each file read-only where it is, and leaves its folder writable.
 * bubblewrap could do the same, but in a time that grows with the square of their number.
 */
export function readOnlyTable(files: Iterable<string>): string {
  const octal = (character: string): string => `\\${character.charCodeAt(0).toString(8).padStart(3, "0")}`;
  return [...files]
    .map((path) => path.replace(/[ \t\n\r\v\f\\]/g, octal))
    .map((path) => `${path} ${path} none bind,ro,nosuid,nodev,nofail 0 0\n`)
    .join("");
}

/** Changes when a path is replaced from outside, which takes its mount away. */
export function identityOf(rules: readonly Rule[]): string {
  return JSON.stringify(
    rules.map(({ path, access }) => {
      const stats = statSync(path, { throwIfNoEntry: false });
      return [path, access, stats?.ino, stats?.birthtimeMs];
    }),
  );
}
