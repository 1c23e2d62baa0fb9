import { readFileSync, statSync } from "node:fs";
import { codeOf, messageOf, UsageError } from "./errors.ts";
import { decodeKnownText } from "./text.ts";

const MAX_BYTES = 1024 * 1024;

/** Reads a file that a person typed, in whatever encoding and line ends their editor chose. */
export function readTypedFile(path: string, shownAs = path): string {
  const text = decodeKnownText(readBounded(path, shownAs));
  if (text.includes("\0")) throw new UsageError(`${shownAs} is not a text file. Save it as UTF-8.`);
  if (text.startsWith("{\\rtf")) throw new UsageError(`${shownAs} is rich text. Save it as plain text.`);
  return text.replace(/^[\ufeff\u200b]+/, "").replace(/\r\n?/g, "\n");
}

function readBounded(path: string, shownAs: string): Buffer {
  let problem: string;
  try {
    const stats = statSync(path);
    if (stats.isFile() && stats.size <= MAX_BYTES) return readFileSync(path);
    problem = stats.isFile() ? "is larger than the limit of 1 MB" : "is not a file";
  } catch (error) {
    problem = codeOf(error) === "ENOENT" ? "does not exist" : `cannot be read (${messageOf(error)})`;
  }
  throw new UsageError(`${shownAs} ${problem}.`);
}
