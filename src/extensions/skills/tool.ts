import { existsSync, realpathSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import * as z from "zod";
import { type Tool, tool } from "../../tools/tool.ts";
import { someOf } from "../../util/format.ts";
import { suggest } from "../../util/suggest.ts";
import { isInside } from "../../workspace/paths.ts";
import { filesUnder, shownPath } from "../source.ts";
import { type ReadOptions, readReviewed } from "../trust/reviewed.ts";
import type { Skill } from "./skill-file.ts";

const MAX_LISTED = 30;

/** Also reads a skill's other files, since the file tools do not leave the workspace. */
export function skillTool(skills: readonly Skill[], reading: ReadOptions): Tool {
  return tool({
    name: "skill",
    description: "Load a skill's instructions, or one of its other files.",
    effect: "read",
    schema: z.strictObject({
      name: z.string().min(1),
      file: z.string().optional().describe("relative to the skill's folder"),
    }),
    summarize: ({ name, file = "" }) => `${name} ${file}`.trim(),
    run({ name, file }, { workspace }) {
      const skill = skills.find((known) => known.name === name.toLowerCase());
      if (skill)
        return file && !/^skill\.md$/i.test(file) ? readFrom(skill, file, reading) : load(skill, workspace);
      const names = skills.map((known) => known.name);
      throw new Error(`There is no skill "${name}". ${names.length > 0 ? suggest(name, names) : ""}`.trim());
    },
  });
}

function load(skill: Skill, workspace: string): string {
  // A run in a worktree should use its own copy of a script, where it has one.
  const near = shownPath(skill.source, skill.folder);
  const folder = existsSync(join(workspace, near)) ? near : skill.folder;
  const files = otherFiles(skill);
  return files ? `${skill.body}\n\n[This skill's folder is ${folder}. It also holds: ${files}]` : skill.body;
}

function readFrom(skill: Skill, file: string, reading: ReadOptions): string {
  const path = resolve(skill.folder, file);
  if (!existsSync(path) || !isInside(realpathSync(skill.folder), realpathSync(path)))
    throw new Error(`The skill has no file ${file}. It holds: ${otherFiles(skill) || "nothing else"}`);
  const problems: string[] = [];
  const text = readReviewed(skill.source, path, { ...reading, warn: (message) => problems.push(message) });
  if (text === undefined) throw new Error(problems.join("\n"));
  return text || `${file} is empty.`;
}

function otherFiles({ folder }: Skill): string {
  const files = filesUnder(folder).map((path) => relative(folder, path));
  return someOf(
    files.filter((file) => !/^skill\.md$/i.test(file)),
    MAX_LISTED,
  );
}
