import { diffArrays } from "diff";

/** Comparing takes time in proportion to the square of this. A file that differs more counts as rewritten. */
const MAX_CHANGED_LINES = 4000;

export type Side = "after" | "onto";

/** One side's replacement for the lines of `before` from `start` up to `end`. */
interface Hunk {
  side: Side;
  start: number;
  end: number;
  lines: string[];
}

/**
 * Makes in `onto` the changes that lead from `before` to `after`. Unlike in git, changes to neighbouring lines do
 * not conflict. Where both sides change the same lines, `winner` decides, but a line that it only inserted never
 * keeps the other side from changing those around it. Undefined if the files are not text.
 */
export function mergeLines(
  files: Record<"before" | Side, Buffer>,
  winner: Side,
): { bytes: Buffer; isClean: boolean } | undefined {
  if (Object.values(files).some((bytes) => bytes.includes(0))) return undefined;
  const before = linesOf(files.before);
  const hunks = (["onto", "after"] as const).flatMap((side) => hunksOf(before, linesOf(files[side]), side));

  const merged: string[][] = [];
  let isClean = true;
  let next = 0;
  for (const { start, end, members } of overlapping(hunks)) {
    const of = (side: Side): Hunk[] => members.filter((hunk) => hunk.side === side);
    const [won, lost] = [of(winner), of(winner === "after" ? "onto" : "after")];
    const [winning, losing] = [applied(before, won, start, end), applied(before, lost, start, end)];
    merged.push(before.slice(next, start));
    next = end;
    if (won.length === 0) merged.push(losing);
    else if (lost.length === 0 || isSame(winning, losing)) merged.push(winning);
    else {
      isClean = false;
      const onlyInserts = won.every((hunk) => hunk.start === hunk.end);
      merged.push(onlyInserts ? [...losing, ...won.flatMap(({ lines }) => lines)] : winning);
    }
  }
  merged.push(before.slice(next));
  return { bytes: Buffer.from(merged.flat().join("\n"), "latin1"), isClean };
}

/** Latin-1 gives every byte back as it was, whatever the file's encoding. */
function linesOf(bytes: Buffer): string[] {
  return bytes.toString("latin1").split("\n");
}

function hunksOf(before: string[], after: string[], side: Side): Hunk[] {
  const parts = diffArrays(before, after, { maxEditLength: MAX_CHANGED_LINES });
  if (!parts) return [{ side, start: 0, end: before.length, lines: after }];
  const hunks: Hunk[] = [];
  let line = 0;
  for (const { added, removed, value } of parts) {
    const start = line;
    if (!added) line += value.length;
    if (!added && !removed) continue;
    const earlier = hunks.at(-1)?.end === start ? hunks.pop() : undefined;
    hunks.push({
      side,
      start: earlier?.start ?? start,
      end: line,
      lines: added ? value : (earlier?.lines ?? []),
    });
  }
  return hunks;
}

/** The hunks in order, in groups that share a line of `before`, or insert at the same place. */
function overlapping(hunks: Hunk[]): { start: number; end: number; members: Hunk[] }[] {
  const groups: { start: number; end: number; members: Hunk[] }[] = [];
  for (const hunk of hunks.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    const last = groups.at(-1);
    if (last && (hunk.start < last.end || hunk.end === last.start)) {
      last.end = Math.max(last.end, hunk.end);
      last.members.push(hunk);
    } else groups.push({ start: hunk.start, end: hunk.end, members: [hunk] });
  }
  return groups;
}

/** The lines of `before` from `start` up to `end`, with these hunks of one side. */
function applied(before: string[], hunks: Hunk[], start: number, end: number): string[] {
  const kept = (index: number, upTo: number): string[] => before.slice(hunks[index - 1]?.end ?? start, upTo);
  return [
    ...hunks.flatMap((hunk, index) => [...kept(index, hunk.start), ...hunk.lines]),
    ...kept(hunks.length, end),
  ];
}

function isSame(one: string[], other: string[]): boolean {
  return one.length === other.length && one.every((line, index) => line === other[index]);
}
