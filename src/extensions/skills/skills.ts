import { dirname } from "node:path";
import { entriesOf, firstOfEach, isFolder, named, type Source } from "../source.ts";
import { nearestFirst } from "../sources.ts";
import { type ReadOptions, readReviewed } from "../trust/reviewed.ts";
import type { Skill } from "./skill-file.ts";

/** Skills may be sorted into folders, this many deep. */
const MAX_DEPTH = 3;

/** Where two have one name, the nearer. */
export async function skillsOf(sources: readonly Source[], reading: ReadOptions): Promise<Skill[]> {
  const files = nearestFirst(sources).flatMap((source) =>
    source.skills
      .flatMap((folder) => skillFiles(folder, MAX_DEPTH))
      .map((path) => ({ source, path, folder: dirname(path) })),
  );
  if (files.length === 0) return [];
  const { parseSkill } = await import("./skill-file.ts");
  return firstOfEach(
    files.flatMap((file) => {
      const text = readReviewed(file.source, file.path, reading);
      return (text !== undefined && parseSkill(file, text, reading.warn)) || [];
    }),
  );
}

function skillFiles(folder: string, depth: number): string[] {
  const entries = entriesOf(folder);
  const file = named(entries, "SKILL.md");
  if (file) return [file];
  return depth > 0 ? entries.filter(isFolder).flatMap((inner) => skillFiles(inner, depth - 1)) : [];
}
