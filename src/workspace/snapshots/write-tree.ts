import { closeSync, constants, fstatSync, openSync, readlinkSync, readSync } from "node:fs";
import { codeOf } from "../../config/errors.ts";
import type { Git } from "../git.ts";
import { encodeName } from "../names.ts";
import { EMPTY_TREE } from "./store.ts";

type Content = { blob: string } | { text: string } | { file: string | Buffer } | { link: string | Buffer };

/** A path and what it becomes. With no content, it goes. */
export type Edit = { path: string; mode?: undefined } | { path: string; mode: string; content: Content };

/** A file went, shrank or became something else while it was being read. */
export class Unsettled extends Error {}

const CHUNK_BYTES = 2 ** 20;
const BATCH_BYTES = 2 ** 16;

/** Stores `base` with these edits, in one git process, and gives the new tree once it is on disk. */
export async function writeTree(git: Git, base: string, edits: readonly Edit[]): Promise<string> {
  if (edits.length === 0) return base;
  const answer = await git.text(
    ["fast-import", "--quiet", "--done", "--depth=0"],
    batched(script(base, edits)),
  );
  return answer.match(/^040000 tree (\w+)/)?.[1] ?? EMPTY_TREE;
}

// Trees are made only inside a commit. Its branch is dropped again, so no ref is written and no lock taken.
function* script(base: string, edits: readonly Edit[]): Generator<string | Buffer> {
  yield "commit refs/none\ncommitter <> 0 +0000\ndata 0\n";
  if (base !== EMPTY_TREE) yield `M 040000 ${base} ""\n`;
  // Removals first: a folder may take a file's place.
  for (const { path, mode } of edits) if (!mode && base !== EMPTY_TREE) yield `D ${quoted(path)}\n`;
  for (const edit of edits) {
    if (edit.mode === undefined) continue;
    const { path, mode, content } = edit;
    yield `M ${mode} ${"blob" in content ? content.blob : "inline"} ${quoted(path)}\n`;
    if (!("blob" in content)) yield* data(path, content);
  }
  yield 'ls ""\n\nreset refs/none\n\ndone\n';
}

function* data(path: string, content: Exclude<Content, { blob: string }>): Generator<string | Buffer> {
  try {
    if ("file" in content) return yield* fileData(path, content.file);
    const bytes = "text" in content ? Buffer.from(content.text) : readlinkSync(content.link, "buffer");
    yield* [`data ${bytes.length}\n`, bytes, "\n"];
  } catch (error) {
    throw /^E(NOENT|NOTDIR|LOOP|INVAL|ISDIR)$/.test(codeOf(error) ?? "") ? unsettled(path) : error;
  }
}

function* fileData(path: string, file: string | Buffer): Generator<string | Buffer> {
  const descriptor = openSync(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    let left = fstatSync(descriptor).size;
    yield `data ${left}\n`;
    while (left > 0) {
      const chunk = Buffer.allocUnsafe(Math.min(left, CHUNK_BYTES));
      const length = readSync(descriptor, chunk);
      if (length === 0) throw unsettled(path);
      left -= length;
      yield chunk.subarray(0, length);
    }
    yield "\n";
  } finally {
    closeSync(descriptor);
  }
}

function unsettled(path: string): Unsettled {
  return new Unsettled(
    `${path} keeps changing, so no snapshot can be taken. Stop what writes it, or ignore it.`,
  );
}

function quoted(path: string): string {
  if (!/[^ !#-[\]-~]/.test(path)) return `"${path}"`;
  return `"${Array.from(encodeName(path), (byte) => `\\${byte.toString(8).padStart(3, "0")}`).join("")}"`;
}

/** One write to the pipe for many small parts. */
async function* batched(parts: Iterable<string | Buffer>): AsyncGenerator<Buffer> {
  let batch: Buffer[] = [];
  let bytes = 0;
  for (const part of parts) {
    batch.push(typeof part === "string" ? Buffer.from(part) : part);
    bytes += part.length;
    if (bytes < BATCH_BYTES) continue;
    yield Buffer.concat(batch);
    [batch, bytes] = [[], 0];
  }
  yield Buffer.concat(batch);
}
