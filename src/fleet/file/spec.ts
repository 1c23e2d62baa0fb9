import * as z from "zod";
import { BudgetSpec, GoalSpec, goalSettings } from "../../schema/goal/spec.ts";
import { declaredIn } from "../../schema/setting.ts";
import { Settings } from "../../schema/settings/schema.ts";
import { listOf } from "../../util/validate.ts";

/** YAML reads a name such as 2024 as a number. */
function word(text: z.ZodString): z.ZodType<string> {
  return z.preprocess((value) => (typeof value === "number" ? String(value) : value), text);
}

function text(expected: string): z.ZodString {
  return z
    .string({ error: `expected ${expected}` })
    .trim()
    .min(1, `expected ${expected}`);
}

const Name = word(
  text("a name, such as core").regex(
    /^(?=.{0,100}$)(?!.*\.lock$)\w+([.-]\w+)*$/,
    "expected up to 100 of a-z, A-Z, 0-9 and _, joined by - or ., since it names a branch",
  ),
);
const Repo = word(text("a path or a git URL"));
const Goal = text("an objective, or a goal file that ends in .md or .txt");

const jobSettings = Object.fromEntries(
  declaredIn(Settings.shape).flatMap(({ key, schema, perJob }) => (perJob ? [[key, schema]] : [])),
) as typeof Settings.shape;

/** The run settings that a job gives itself. */
export function settingsOf(job: JobSpec): Settings {
  return Object.fromEntries(Object.entries(job).filter(([key]) => key in jobSettings));
}

const JobSpec = z.strictObject(
  {
    name: Name.describe("ASCII letters, digits and `_`, joined by `-` or `.`"),
    repo: Repo.optional().describe(
      "a working copy, a folder in one, a bare repository or a git URL; by default, the batch file's folder",
    ),
    // No number: YAML would read the tag 1.10 as 1.1.
    ref: text("a branch, tag or commit, in quotes if it looks like a number")
      .optional()
      .describe(
        "the branch, tag or commit to start from; by default, `HEAD`. Uncommitted work is never included",
      ),
    goal: Goal.optional().describe("an objective, or a goal file beside the batch file or in `repo`"),
    matrix: z
      .strictObject({ repo: listOf(Repo), goal: listOf(Goal) })
      .partial()
      .optional()
      .describe("`repo`, `goal` or both, as lists: one job for each pair"),
    verify: GoalSpec.shape.checks.describe(
      "replaces the goal's checks. Keep hidden ones in a goal file, since the model can read the batch file",
    ),
    ...goalSettings,
    ...jobSettings,
    budget: BudgetSpec.optional().describe(
      "the most that this job may spend, in place of the goal file's budget",
    ),
    needs: listOf(Name).optional().describe("the jobs that must be done first"),
  },
  { error: "expected a job, such as { name: core, repo: ../core, goal: make all tests pass }" },
);
export type JobSpec = z.output<typeof JobSpec>;

export const JobList = z.array(JobSpec, { error: "expected a list of jobs" }).min(1, "expected a job");

/** A batch file. One with no budget may be only its list of jobs. */
export const BatchSpec = z.strictObject(
  { budget: BudgetSpec.optional(), jobs: JobList },
  { error: "expected jobs: and a list of jobs below it" },
);
