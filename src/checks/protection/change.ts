import { createHash } from "node:crypto";
import { posix } from "node:path";
import { diffLines } from "diff";
import type { ProtectedChange } from "../../schema/events/verification.ts";

/** Whose word lets a protected path change. With `none` the user has given theirs, and a `draft` has nobody's. */
export type Guard = "none" | "review" | "user" | "draft";

/** A test file bears on its own tests. A helper or fixture, and a script or configuration, may bear on any. */
export type Kind = "test" | "support" | "harness";

/** How the protected part of one path differs from the start. */
export interface TestChange extends ProtectedChange {
  guard: Guard;
  kind: Kind;
  /** It keeps every line that the file had, in order. */
  onlyAdds: boolean;
  /** Tells this change from any other to the same path. Changes to the file's free parts leave it as it is. */
  mark: string;
  /** All of the file is objected to, whatever its rule leaves free. */
  isWhole?: true;
}

/** A new test file is no protected change, until a test of the start is found to fail without it. */
export function newTestChange(path: string): TestChange {
  const why = "a test that failed at the start passes only with the new test files";
  return {
    path,
    what: "added",
    why,
    guard: "review",
    kind: "test",
    onlyAdds: false,
    mark: "added",
    isWhole: true,
  };
}

/** Some runners name a test's package, and not its file. */
export function holdsTest({ path }: ProtectedChange, { file }: { file?: string }): boolean {
  return file !== undefined && [path, posix.dirname(path)].includes(posix.normalize(file));
}

/** The row above a new last row gains a comma, and a last line gains a line end. Neither is an edit. */
export function onlyAddsLines(before: string, now: string): boolean {
  if (before.includes("\0") || now.includes("\0")) return false;
  const linesOf = (text: string): string[] =>
    text
      .trimEnd()
      .split("\n")
      .map((line) => line.replace(/,?\s*$/, ""));
  const wanted = before.trim() === "" ? [] : linesOf(before);
  let found = 0;
  for (const line of linesOf(now)) if (line === wanted[found]) found++;
  return found >= wanted.length;
}

/** Of the lines that differ, each with the line above it, and not of where in the file they stand. */
export function markOf(before: string, now: string): string {
  const hash = createHash("sha1");
  let above = "";
  for (const { added, removed, value } of diffLines(before, now)) {
    if (added || removed) hash.update(JSON.stringify([above, added, value]));
    else above = value.trimEnd().split("\n").at(-1) ?? "";
  }
  return hash.digest("hex");
}
