import { homedir } from "node:os";
import { join } from "node:path";
import { claudeFolder, foldersDown, projectOwner } from "../place.ts";
import { markdownAt, type Owner, shownPath } from "../source.ts";
import { type ReadOptions, readReviewed } from "../trust/reviewed.ts";
import { titleOf } from "./find.ts";
import type { Rule } from "./parse-rule.ts";

export async function rulesOf(workspace: string, reading: ReadOptions): Promise<Rule[]> {
  const owner = projectOwner(workspace);
  const places: { owner: Owner; folder: string; base: string }[] = [
    { owner: {}, folder: claudeFolder(), base: workspace },
    ...foldersDown(owner.project.root, workspace)
      .filter((base) => base !== homedir())
      .map((base) => ({ owner, folder: join(base, ".claude"), base })),
  ];
  const files = places.flatMap(({ owner, folder, base }) =>
    markdownAt(join(folder, "rules")).flatMap((path) => {
      const text = readReviewed(owner, path, reading);
      return text ? { name: shownPath(owner, path), title: titleOf(owner), text, base } : [];
    }),
  );
  if (files.length === 0) return [];
  const { parseRule } = await import("./parse-rule.ts");
  return files.flatMap((file) => parseRule(file, reading.warn) ?? []);
}
