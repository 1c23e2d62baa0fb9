import { createHash } from "node:crypto";
import {
  closeSync,
  fstatSync,
  ftruncateSync,
  mkdirSync,
  openSync,
  readFileSync,
  rmSync,
  writeSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { tryLock } from "fs-native-extensions";
import { unlessMissing } from "./errors.ts";
import { stateFolder } from "./folders.ts";

const RETRY_MS = 20;

export interface Lock {
  /** Also removes the lock's file. Safe to call again. */
  release(): void;
}

export function workspaceLocks(): string {
  return join(stateFolder(), "locks");
}

export function workspaceLockPath(workspace: string): string {
  return join(workspaceLocks(), createHash("sha256").update(workspace).digest("hex").slice(0, 24));
}

/** Takes a lock that the kernel frees when this process dies. Undefined if another holds it. */
export async function takeLock(path: string, holder: string, patienceMs = 400): Promise<Lock | undefined> {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  // `isLocked` holds the lock for an instant, so one refusal proves nothing.
  for (let waited = 0; ; waited += RETRY_MS) {
    const lock = attempt(path, holder);
    if (lock || waited >= patienceMs) return lock;
    await sleep(RETRY_MS);
  }
}

export function isLocked(path: string): boolean {
  const descriptor = unlessMissing(() => openSync(path, "r"));
  if (descriptor === undefined) return false;
  try {
    return !tryLock(descriptor, { shared: true });
  } finally {
    closeSync(descriptor);
  }
}

export function holderOf(path: string): string {
  return unlessMissing(() => readFileSync(path, "utf8")) ?? "";
}

function attempt(path: string, holder: string): Lock | undefined {
  const descriptor = openSync(path, "a+", 0o600);
  let isHeld = false;
  try {
    // A file that its last holder removed after we opened it locks nobody out.
    if (!tryLock(descriptor) || fstatSync(descriptor).nlink === 0) return undefined;
    ftruncateSync(descriptor);
    writeSync(descriptor, holder);
    isHeld = true;
  } finally {
    if (!isHeld) closeSync(descriptor);
  }
  return {
    release(): void {
      if (!isHeld) return;
      isHeld = false;
      if (fstatSync(descriptor).nlink > 0) rmSync(path, { force: true });
      closeSync(descriptor);
    },
  };
}
