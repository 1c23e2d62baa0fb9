import {
  closeSync,
  constants,
  fstatSync,
  openSync,
  readdirSync,
  readlinkSync,
  readSync,
  rmSync,
} from "node:fs";
import { join } from "node:path";
import { codeOf, messageOf } from "../../util/errors.ts";
import type { Git } from "../git.ts";
import { encodeName } from "../names.ts";
import { EMPTY_TREE } from "./store.ts";

type Content = { blob: string } | { bytes: Buffer } | { file: string | Buffer } | { link: string | Buffer };

/** A path and what it becomes. With no content, it goes. */
export type Edit = { path: string; mode?: undefined } | { path: string; mode: string; content: Content };

/** A file shrank or became something else while it was being read. */
export class Unsettled extends Error {
  constructor(path: string) {
    super(`${path} keeps changing, so no snapshot can be taken. Stop what writes it.`);
  }
}

const IMPORT = ["fast-import", "--quiet", "--done", "--depth=0"];
const ATTEMPTS = 5;
const CHUNK_BYTES = 2 ** 20;
const BATCH_BYTES = 2 ** 16;

/** Stores `base` with these edits, in one git process, and gives the new tree once it is on disk. */
export async function writeTree(git: Git, base: string, edits: readonly Edit[]): Promise<string> {
  if (edits.length === 0) return base;
  for (let attempt = 1; ; attempt++) {
    try {
      const answer = await git.text(IMPORT, batched(script(base, edits)));
      return answer.match(/^040000 tree (\w+)/)?.[1] ?? EMPTY_TREE;
    } catch (error) {
      if (attempt === ATTEMPTS || !messageOf(error).includes("keep file")) throw error;
      clearKeepFiles(join(git.cwd, "objects", "pack"));
    }
  }
}

/** Git marks a new pack for a moment. A killed or simultaneous import of the same files has made the same mark. */
function clearKeepFiles(packs: string): void {
  for (const name of readdirSync(packs))
    if (name.endsWith(".keep")) rmSync(join(packs, name), { force: true });
}

// Trees are made only inside a commit. Its branch is dropped again, so no ref is written and no lock taken.
function* script(base: string, edits: readonly Edit[]): Generator<string | Buffer> {
  yield "commit refs/none\ncommitter <> 0 +0000\ndata 0\n";
  if (base !== EMPTY_TREE) yield `M 040000 ${base} ""\n`;
  // Removals first: a folder may take a file's place.
  for (const { path, mode } of edits) if (!mode && base !== EMPTY_TREE) yield `D ${quoted(path)}\n`;
  for (const edit of edits) if (edit.mode !== undefined) yield* change(edit.mode, edit.path, edit.content);
  yield 'ls ""\n\nreset refs/none\n\ndone\n';
}

function* change(mode: string, path: string, content: Content): Generator<string | Buffer> {
  if ("blob" in content) return yield `M ${mode} ${content.blob} ${quoted(path)}\n`;
  const header = (size: number): string => `M ${mode} inline ${quoted(path)}\ndata ${size}\n`;
  try {
    if ("file" in content) return yield* fileData(path, content.file, header);
    const bytes = "bytes" in content ? content.bytes : readlinkSync(content.link, "buffer");
    yield* [header(bytes.length), bytes, "\n"];
  } catch (error) {
    // It went after the scan, as a build's temporary files do.
    if (codeOf(error) === "ENOENT") yield `D ${quoted(path)}\n`;
    else throw /^E(NOTDIR|LOOP|INVAL|ISDIR)$/.test(codeOf(error) ?? "") ? new Unsettled(path) : error;
  }
}

function* fileData(
  path: string,
  file: string | Buffer,
  header: (size: number) => string,
): Generator<string | Buffer> {
  const descriptor = openSync(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  const read = (most: number): Buffer => {
    const chunk = Buffer.allocUnsafe(Math.min(most, CHUNK_BYTES));
    return chunk.subarray(0, readSync(descriptor, chunk));
  };
  try {
    const { size } = fstatSync(descriptor);
    // A small file is as long as what we get of it. A large one's length must be told before it is read.
    const first = read(size);
    const length = size <= CHUNK_BYTES ? first.length : size;
    yield* [header(length), first];
    for (let left = length - first.length; left > 0; ) {
      const chunk = read(left);
      if (chunk.length === 0) throw new Unsettled(path);
      left -= chunk.length;
      yield chunk;
    }
    yield "\n";
  } finally {
    closeSync(descriptor);
  }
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
