import type { ChangedFile } from "../../schema/changes.ts";
import { plural } from "../../util/format.ts";

export interface Patch {
  /** `cut` counts the lines that are not shown. */
  files: { path: string; lines: string[]; cut: number }[];
  /** Changed files that are not shown at all. */
  leftOut: number;
}

const MOST = { files: 100, lines: 5000, linesOfFile: 500, characters: 500, changedLines: 20_000 };
/** The values that such a file used to hold are known to no mask. */
const ENV_FILE = /(^|\/)\.env(rc|\.[^/]+)?$/;
const HEADER = /^diff --git (?:a\/(.+) b\/\1|.* b\/(.+)|.* "b\/(.+)")$/s;
const BOOKKEEPING = /^(index|---|\+\+\+|similarity|new file mode 100644|deleted file mode)/;

/** The files whose diff is worth asking git for. */
export function worthShowing(files: readonly ChangedFile[]): string[] {
  return files
    .filter(({ path, added, removed }) => added + removed <= MOST.changedLines && !ENV_FILE.test(path))
    .slice(0, MOST.files)
    .map(({ path }) => path);
}

/** Git lists files by name, which would spend a page's room on whichever come first in the alphabet. */
export function inOrderOf(paths: readonly string[], diff: string): string {
  const placeOf = (part: string): number => paths.indexOf(pathIn(part.slice(0, part.indexOf("\n"))));
  return diff
    .split(/(?<=\n)(?=diff --git )/)
    .map((part) => ({ part, place: placeOf(part) }))
    .sort((a, b) => a.place - b.place)
    .map(({ part }) => part)
    .join("");
}

/** Git's patch by file, cut to what a page can hold. Lines are cleaned first, so that no cut splits a secret. */
export function boundedPatch(diff: string, leftOut: number, clean: (text: string) => string): Patch {
  const files: Patch["files"] = [];
  let [room, inHunks] = [MOST.lines, false];
  for (const line of diff.split(/\r?\n/)) {
    const file = files.at(-1);
    if (line.startsWith("diff --git ")) {
      files.push({ path: clean(pathIn(line)), lines: [], cut: 0 });
      inHunks = false;
      continue;
    }
    inHunks ||= line.startsWith("@@");
    if (!file || line === "" || (!inHunks && BOOKKEEPING.test(line))) continue;
    if (room > 0 && file.lines.length < MOST.linesOfFile) {
      file.lines.push(shortened(clean(line)));
      room--;
    } else file.cut++;
  }
  return { files, leftOut };
}

function shortened(line: string): string {
  const over = line.length - MOST.characters;
  return over > 0 ? `${line.slice(0, MOST.characters)}… (${plural(over, "more character")})` : line;
}

/** Git quotes an unusual name, and spells its bytes in octal. */
function pathIn(header: string): string {
  const [, same, renamed, quoted] = HEADER.exec(header) ?? [];
  const decoded = quoted?.replace(/\\(["\\])|(?:\\[0-7]{3})+/g, (octal, character?: string) => {
    const bytes = octal.match(/\d+/g)?.map((digits) => Number.parseInt(digits, 8)) ?? [];
    return character ?? new TextDecoder().decode(Uint8Array.from(bytes));
  });
  return same ?? renamed ?? decoded ?? header;
}
