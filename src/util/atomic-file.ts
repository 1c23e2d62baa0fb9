import {
  closeSync,
  fchmodSync,
  fchownSync,
  fsyncSync,
  openSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { unlessMissing } from "./errors.ts";

/** Where `path` is written before it takes its name. Fixed, so that a resume can clear one that a kill left. */
export function draftOf(path: string): string {
  return join(dirname(path), `.${basename(path).slice(0, 60)}.untildone-draft`);
}

/** Replaces a file whole or not at all, and keeps its mode and owner. */
export function writeAtomically(path: string, content: string | Uint8Array, { durable = true } = {}): void {
  const before = unlessMissing(() => statSync(path));
  const draft = draftOf(path);
  rmSync(draft, { force: true });
  const descriptor = openSync(draft, "wx");
  try {
    writeFileSync(descriptor, content);
    if (before && process.getuid?.() === 0) fchownSync(descriptor, before.uid, before.gid);
    if (before) fchmodSync(descriptor, before.mode);
    if (durable) fsyncSync(descriptor);
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  } finally {
    closeSync(descriptor);
  }
}

/** Makes the names in a folder survive a power cut. */
export function syncFolder(path: string): void {
  const descriptor = openSync(path, "r");
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
