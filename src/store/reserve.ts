import { randomBytes } from "node:crypto";
import { rmSync, writeFileSync } from "node:fs";
import type { RunFolder } from "./run-folder.ts";

const RESERVE_BYTES = 64 * 1024;

/** Sets disk space aside, so that a run can record its ending on a full disk. Gives the way to free it. */
export function reserveSpace(folder: RunFolder): () => void {
  const path = folder.file("reserve");
  try {
    // Random, because a file system that compresses would store zeros in no space.
    writeFileSync(path, randomBytes(RESERVE_BYTES));
  } catch {
    // The disk is full already. The run finds that out for itself, and frees what did fit.
  }
  return () => rmSync(path, { force: true });
}
