import { createHash } from "node:crypto";
import { existsSync, mkdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { writeAtomically } from "../../util/atomic-file.ts";
import { UsageError } from "../../util/errors.ts";
import { stateFolder } from "../../util/folders.ts";
import { takeLock } from "../../util/lock.ts";
import { readTypedFile } from "../../util/typed-file.ts";
import { originOf, type Place, projectRoot } from "../place.ts";

export interface MemoryEntry {
  text: string;
  /** The run whose lesson this is. Without one, it is the user's. */
  run?: string;
  date?: string;
  /** Its lines in the file, from 1. */
  first: number;
  last: number;
}

export type NewEntry = Pick<MemoryEntry, "text" | "run">;

const VERSION = 1;
const FORMAT = /^<!-- untildone memory, format (\S+?)[. ]/;
const BULLET = /^([-*+•]|\d+[.)])(\s+|$)/;
const SOURCE = /\s*\((?:you|run (\w+)), ([^()]*)\)$/i;
const LOCK_PATIENCE_MS = 5000;

/** Outside the workspace, where neither a model nor a cloned repository can write it. */
export function memoryPath(place: Place): string {
  const root = projectRoot(originOf(place));
  const hash = createHash("sha256").update(root).digest("hex").slice(0, 12);
  return join(
    stateFolder(),
    "memory",
    `${basename(root)
      .replace(/[^\w-]+/g, "-")
      .slice(0, 40)}-${hash}.md`,
  );
}

export function readMemory(place: Place): MemoryEntry[] {
  const path = memoryPath(place);
  return existsSync(path) ? entriesIn(readTypedFile(path), path) : [];
}

/** Drops and adds entries, and leaves every other line as the user typed it. Runs that end together take turns. */
export async function changeMemory<Change extends { drop: MemoryEntry[]; add: NewEntry[] }>(
  place: Place,
  decide: (entries: MemoryEntry[]) => Change,
): Promise<Change> {
  const path = memoryPath(place);
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const lock = await takeLock(`${path}.lock`, String(process.pid), LOCK_PATIENCE_MS);
  if (!lock) throw new UsageError(`Another process is changing ${path}. Try again.`);
  try {
    const text = existsSync(path) ? readTypedFile(path) : headingOf(place);
    const change = decide(entriesIn(text, path));
    const kept = text
      .replace(/\n$/, "")
      .split("\n")
      .filter((_, index) => !change.drop.some(({ first, last }) => first <= index + 1 && index + 1 <= last));
    if (change.drop.length + change.add.length > 0)
      writeAtomically(path, `${[...kept, ...change.add.map(lineOf)].join("\n")}\n`);
    return change;
  } finally {
    lock.release();
  }
}

function headingOf(place: Place): string {
  return `# Memory of ${projectRoot(originOf(place))}\n<!-- untildone memory, format ${VERSION}. One entry a line. Edit freely. -->\n\n`;
}

/** The source comes last, so that nothing in a lesson's text can pass it off as the user's. */
function lineOf({ text, run }: NewEntry): string {
  return `- ${text} (${run ? `run ${run}` : "you"}, ${new Date().toLocaleDateString("sv")})`;
}

/** Every line is an entry, but for headings, comments and the indented lines that go on from one. */
function entriesIn(text: string, path: string): MemoryEntry[] {
  const entries: MemoryEntry[] = [];
  let comment: number | undefined;
  for (const [index, line] of text.split("\n").entries()) {
    const [at, words, previous] = [index + 1, line.replace(/\s+/g, " ").trim(), entries.at(-1)];
    const format = FORMAT.exec(words)?.[1];
    if (format && format !== String(VERSION))
      throw new UsageError(
        `${path}:${at}: this is format ${format}, and this untildone reads ${VERSION}. Upgrade it.`,
      );
    if (words.startsWith("<!--")) comment ??= at;
    if (comment !== undefined) comment = words.includes("-->") ? undefined : comment;
    else if (words === "" || /^#+(\s|$)|^[-=*]{3,}$/.test(words)) continue;
    else if (previous?.last === index && /^\s/.test(line) && !BULLET.test(words))
      Object.assign(previous, { text: `${previous.text} ${words}`, last: at });
    else entries.push({ text: words.replace(BULLET, ""), first: at, last: at });
  }
  if (comment !== undefined)
    throw new UsageError(`${path}:${comment}: the comment is never closed. End it with -->.`);
  return entries.map(withSource).filter(({ text }) => text !== "");
}

function withSource(entry: MemoryEntry): MemoryEntry {
  const [source = "", run, date] = SOURCE.exec(entry.text) ?? [];
  return { ...entry, text: entry.text.slice(0, entry.text.length - source.length), run, date };
}
