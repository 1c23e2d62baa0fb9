import { createHash } from "node:crypto";
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import * as z from "zod";
import { stateFolder } from "../../util/folders.ts";
import { textOf } from "../../workspace/repository.ts";

const VERSION = 1;

type Kind = "shifts" | "texts";

/** What is on record about a path. One that is damaged or of another version says nothing. */
export function readRecord<Value>(kind: Kind, path: string, value: z.ZodType<Value>): Value | undefined {
  const json = textOf(fileFor(kind, path));
  try {
    return json ? z.object({ v: z.literal(VERSION), value }).parse(JSON.parse(json)).value : undefined;
  } catch {
    return undefined;
  }
}

export function writeRecord(kind: Kind, path: string, value: unknown): void {
  const file = fileFor(kind, path);
  // Its own draft for each process, since the runs of a batch read the same files at once.
  const draft = `${file}.${process.pid}`;
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(draft, JSON.stringify({ v: VERSION, path, value }));
  renameSync(draft, file);
}

/** Beside the records of trust, which no tool or sandboxed command can change. */
function fileFor(kind: Kind, path: string): string {
  return join(stateFolder(), "trust", kind, `${createHash("sha256").update(path).digest("hex")}.json`);
}
