import { stringify } from "yaml";
import { UsageError } from "../../util/errors.ts";
import { formatDuration } from "../../util/format.ts";
import { splitFrontMatter } from "../../util/front-matter.ts";
import { readTypedFile } from "../../util/typed-file.ts";
import { parseYaml } from "../../util/yaml/document.ts";
import { hasChecklist } from "./checklist.ts";
import { type Check, DEFAULT_CHECK_TIMEOUT, type Goal, withoutDrafted } from "./goal.ts";
import { GoalSpec, goalSettingsOf } from "./spec.ts";

const KEYS = ["check", ...Object.keys(GoalSpec.shape)].join("|").replaceAll("_", ".?");
const KNOWN_KEY = new RegExp(`^\\s*(${KEYS})\\s*[:=]`, "i");

export interface GoalFile {
  objective: string;
  spec: GoalSpec;
  /** It has neither front matter nor a checklist, like a specification that was not written for us. */
  isProse?: boolean;
}

export function readGoalFile(path: string, shownAs = path): GoalFile {
  return parseGoalFile(readTypedFile(path, shownAs), shownAs);
}

export function parseGoalFile(text: string, file: string): GoalFile {
  const { matter, firstLine, body: objective } = splitFrontMatter(text, file, KNOWN_KEY);
  const spec = parseYaml(matter, GoalSpec, { file, firstLine });
  if (objective === "") {
    throw new UsageError(`${file} has no objective. Say what you want in a sentence below the front matter.`);
  }
  return { objective, spec, isProse: matter.trim() === "" && !hasChecklist(objective) };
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
