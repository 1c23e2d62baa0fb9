import { createHash } from "node:crypto";
import { chmodSync, lstatSync, mkdirSync, readFileSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { draftOf, writeAtomically } from "../../util/atomic-file.ts";
import { unlessMissing } from "../../util/errors.ts";
import { EXECUTABLE, foldersAbove, LINK } from "./reference.ts";

/** The bytes of a plain file. Undefined for anything else, and for a path that leads through a link. */
export function readPlain(workspace: string, path: string): Buffer | undefined {
  const file = join(workspace, path);
  return !obstacleTo(workspace, path) && statOf(file)?.isFile() ? readFileSync(file) : undefined;
}

/** Changes when one of these files is replaced, as by an editor or a restore, which takes a mount on it away. */
export function identityOf(workspace: string, paths: readonly string[]): string {
  const marks = paths.map((path) => {
    const stats = statOf(`${workspace}/${path}`);
    return `${path}\0${stats?.ino}\0${stats?.ctimeMs}`;
  });
  return createHash("sha1").update(marks.join("\0")).digest("hex");
}

export function remove(workspace: string, path: string): void {
  const file = join(workspace, path);
  if (!obstacleTo(workspace, path) && !statOf(file)?.isDirectory()) rmSync(file, { force: true });
}

/** Makes `path` a file or link with these bytes. A link in the way is removed, never followed. */
export function place(workspace: string, path: string, bytes: Buffer, mode: string | undefined): void {
  const obstacle = obstacleTo(workspace, path);
  if (obstacle) rmSync(obstacle);
  const file = join(workspace, path);
  mkdirSync(join(file, ".."), { recursive: true });
  if (!statOf(file)?.isFile()) rmSync(file, { recursive: true, force: true });
  if (mode === LINK) {
    rmSync(draftOf(file), { force: true });
    symlinkSync(bytes, draftOf(file));
    renameSync(draftOf(file), file);
    return;
  }
  writeAtomically(file, bytes);
  if (mode === EXECUTABLE) chmodSync(file, lstatSync(file).mode | 0o111);
}

/** The link or file that stands where `path` needs a folder. */
function obstacleTo(workspace: string, path: string): string | undefined {
  return foldersAbove(path)
    .slice(0, -1)
    .toReversed()
    .map((folder) => join(workspace, folder))
    .find((folder) => statOf(folder)?.isDirectory() === false);
}

function statOf(file: string): ReturnType<typeof lstatSync> {
  return unlessMissing(() => lstatSync(file));
}
