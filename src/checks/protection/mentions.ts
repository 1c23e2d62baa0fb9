// Protected files, as texts name them.

import { posix } from "node:path";
import type { Reference } from "./reference.ts";

const WRITES = /write|dump|save|\bopen\([^)]*["'][wa]|Create\(|::create\(/i;
const PATH = /[\p{L}\p{N}_@./-]*[./][\p{L}\p{N}_@./-]*|\bMakefile/gu;

/** Those of `paths` that a text names by their path or their name, and the folders of them that it names. */
export function pathsNamedIn(text: string, paths: readonly string[], workspace: string): string[] {
  const words = (text.match(PATH) ?? []).map((word) =>
    word.replace(`${workspace}/`, "").replace(/^\.\/|\.+$/g, ""),
  );
  const named = words.flatMap((word) => {
    if (paths.includes(word)) return word;
    const folder = word.replace(/\/$/, "");
    if (word.includes("/") && paths.some((path) => path.startsWith(`${folder}/`))) return folder;
    return paths.filter((path) => posix.basename(path) === word);
  });
  return [...new Set(named)];
}

/** Whether one of the starting `tests` names a fixture and writes files. `patch` is the model's work. */
export async function hasWriterAmong(
  tests: readonly string[],
  fixture: string,
  reference: Reference,
  patch: string,
): Promise<boolean> {
  const name = posix.basename(fixture);
  // If the model's own lines name it, the code under test may be writing what the tests expect.
  if (patch.split("\n").some((line) => /^\+(?!\+\+ )/.test(line) && line.includes(name))) return false;
  for (const path of tests) {
    const text = await reference.text(path);
    if (text.includes(name) && (WRITES.test(text) || (path.endsWith(".sh") && text.includes(">"))))
      return true;
  }
  return false;
}
