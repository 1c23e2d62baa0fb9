import { GoalSpec } from "../../schema/goal/spec.ts";
import { UsageError } from "../../util/errors.ts";
import { readTypedFile } from "../../util/typed-file.ts";
import { parseYaml } from "../../util/yaml/document.ts";
import { findFences } from "./front-matter.ts";

export interface GoalFile {
  objective: string;
  spec: GoalSpec;
}

export function readGoalFile(path: string, shownAs = path): GoalFile {
  return parseGoalFile(readTypedFile(path, shownAs), shownAs);
}

export function parseGoalFile(text: string, file: string): GoalFile {
  const lines = text.split("\n");
  const fences = findFences(lines, file);
  const body = fences ? lines.toSpliced(fences.open, fences.close - fences.open + 1) : lines;
  const objective = body.join("\n").trim();
  const matter = fences ? lines.slice(fences.open + 1, fences.close).join("\n") : "";
  const spec = parseYaml(matter, GoalSpec, { file, firstLine: (fences?.open ?? 0) + 2 });
  if (objective === "") {
    throw new UsageError(`${file} has no objective. Say what you want in a sentence below the front matter.`);
  }
  return { objective, spec };
}
