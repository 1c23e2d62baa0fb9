import { createHash } from "node:crypto";
import { mkdirSync } from "node:fs";
import { dirname, relative, sep } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { writeAtomically } from "../../util/atomic-file.ts";
import type { ToolContext } from "../tool.ts";
import { loadBytes } from "./load.ts";

/** The one way in which a tool writes a file: guarded, journaled, then atomic. `file` is already resolved. */
export async function saveFile(
  context: ToolContext,
  file: string,
  before: Buffer | undefined,
  after: Buffer,
): Promise<void> {
  const path = relative(context.workspace, file);
  if (path.split(sep).includes(".git")) throw new Error(`${path} belongs to git. Use a git command.`);
  for (const guard of context.writeGuards) {
    const refusal = await guard({ path, before, after });
    if (refusal) throw new Error(refusal);
  }
  // A guard may have waited minutes for the user, who could edit the file meanwhile.
  if (!isDeepStrictEqual(loadBytes(file, path), before))
    throw new Error(`${path} has just been changed by someone else, so nothing was written. Read it again.`);
  context.recorder.record({
    type: "file.writing",
    thread: context.thread,
    call: context.call,
    path,
    hash: hashOf(after),
    ...(!before && { creates: true }),
  });
  mkdirSync(dirname(file), { recursive: true });
  writeAtomically(file, after);
}

export function hashOf(bytes: Buffer): string {
  return createHash("sha256").update(bytes).digest("hex");
}
