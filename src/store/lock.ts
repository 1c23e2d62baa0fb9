import { createHash } from "node:crypto";
import { closeSync, ftruncateSync, mkdirSync, openSync, readFileSync, writeSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { tryLock } from "fs-native-extensions";
import { unlessMissing } from "../config/errors.ts";
import { stateFolder } from "../config/folders.ts";

export interface Lock {
  release(): void;
}

export function workspaceLockPath(workspace: string): string {
  return join(stateFolder(), "locks", createHash("sha256").update(workspace).digest("hex").slice(0, 24));
}

/** Takes a lock that the kernel frees when this process dies. Undefined if another holds it. */
export async function takeLock(path: string, holder: string): Promise<Lock | undefined> {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const descriptor = openSync(path, "a+", 0o600);
  // `isLocked` holds the lock for an instant, so one refusal proves nothing.
  for (let tries = 0; tries < 10; tries++) {
    if (tryLock(descriptor)) {
      ftruncateSync(descriptor);
      writeSync(descriptor, holder);
      return { release: () => closeSync(descriptor) };
    }
    await sleep(20);
  }
  closeSync(descriptor);
  return undefined;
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
  return readFileSync(path, "utf8");
}
