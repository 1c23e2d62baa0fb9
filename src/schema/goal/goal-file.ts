import { stringify } from "yaml";
import { UsageError } from "../../util/errors.ts";
import { formatDuration } from "../../util/format.ts";
import { readTypedFile } from "../../util/typed-file.ts";
import { parseYaml } from "../../util/yaml/document.ts";
import { findFences } from "./front-matter.ts";
import { type Check, DEFAULT_CHECK_TIMEOUT, type Goal, withoutDrafted } from "./goal.ts";
import { GoalSpec, goalSettingsOf } from "./spec.ts";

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

/** The goal as a goal file would give it. */
export function goalFileText(goal: Goal): string {
  const { objective, checks } = withoutDrafted(goal);
  const given = Object.entries(goalSettingsOf(goal)).filter(([, value]) => String(value) !== "");
  const matter = { checks: checks.map(specOf), ...Object.fromEntries(given) };
  return `---\n${stringify(matter, { lineWidth: 0 })}---\n${objective}\n`;
}

function specOf({ name, run, timeout, report, hidden, metric }: Check): object {
  return {
    name: name === run ? undefined : name,
    run,
    timeout: timeout === DEFAULT_CHECK_TIMEOUT ? undefined : formatDuration(timeout),
    report,
    hidden,
    metric,
  };
}
