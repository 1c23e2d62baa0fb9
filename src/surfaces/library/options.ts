import * as z from "zod";
import type { Supplied, SuppliedCheck, SuppliedTool } from "../../client/launch.ts";
import type { GivenCheck } from "../../schema/goal/given-checks.ts";
import type { GoalSource } from "../../schema/goal/source.ts";
import { CheckSpec, GoalSpec } from "../../schema/goal/spec.ts";
import type { GoalOverrides } from "../../schema/request.ts";
import { Settings } from "../../schema/settings/schema.ts";
import { UsageError } from "../../util/errors.ts";
import { camel } from "../../util/format.ts";
import { Duration } from "../../util/quantities.ts";
import { suggest } from "../../util/suggest.ts";
import { untilAborted } from "../../util/until-aborted.ts";
import { validate } from "../../util/validate.ts";
import { defineTool } from "./define-tool.ts";
import type { CheckOption, GoalOptions, ResumeOptions, ToolDefinition } from "./types.ts";

/** The run's own tools, which stay beside a program's. */
const TAKEN_NAMES = ["update_plan", "report_blocked", "propose_checks"];

const Own = z.object({
  cwd: z.string().default("."),
  objective: z.string().optional(),
  goalFile: z.string().optional(),
  issue: z.union([z.number(), z.string()]).optional(),
  checks: z.array(z.custom<CheckOption>()).optional(),
  tools: z.array(z.custom<ToolDefinition>()).optional(),
});

const FunctionCheck = z.strictObject({
  run: z.custom<SuppliedCheck>(),
  name: z.string().optional(),
  timeout: Duration.optional(),
  hidden: z.boolean().optional(),
});

/** The options, checked and sorted into what a run stores and what it is given in code. */
export interface Read {
  cwd: string;
  settings: Settings;
  overrides: GoalOverrides;
  supplied: Supplied;
}

export function readGoalOptions(options: GoalOptions): Read & { source: GoalSource } {
  const read = readOptions(options);
  const { objective, goalFile: file, issue } = options;
  const [source, other] = [
    objective !== undefined && { objective },
    file !== undefined && { file },
    issue !== undefined && { issue: String(issue) },
  ].filter((given) => given !== false);
  if (source && !other) return { ...read, source };
  throw new UsageError('runGoal needs one of "objective" and "goalFile", or else "issue".');
}

/** A program may give the options that it started the run with. What is settled at the start is left out. */
export function readResumeOptions(options: ResumeOptions): Read {
  const read = readOptions(options);
  const { commit, worktree, ...settings } = read.settings;
  return { ...read, settings };
}

function readOptions(options: object): Read {
  const own = validate(Own, options, (path) => path.join(".") || "options");
  const known = Object.keys({ ...Own.shape, ...Settings.shape, ...GoalSpec.shape }).map(camel);
  const unknown = Object.keys(options).find((key) => !known.includes(key));
  if (unknown) throw new UsageError(`Unknown option "${unknown}". ${suggest(unknown, known)}`);

  const read = <Schema extends z.ZodObject>(schema: Schema): z.output<Schema> => {
    const values = Object.keys(schema.shape).map((key) => [key, Reflect.get(options, camel(key))]);
    return validate(schema, Object.fromEntries(values), (path) => camel(path.join(".")));
  };
  const functions = new Map<string, SuppliedCheck>();
  const checks = own.checks?.map((option, index) => readCheck(option, index, functions));
  return {
    cwd: own.cwd,
    settings: read(Settings),
    overrides: { ...read(GoalSpec.omit({ checks: true })), checks },
    supplied: { functions: Object.fromEntries(functions), tools: own.tools && readTools(own.tools) },
  };
}

/** A function cannot be stored, so it goes into `functions` under the check's name. */
function readCheck(option: CheckOption, index: number, functions: Map<string, SuppliedCheck>): GivenCheck {
  const check = option && typeof option === "object" ? option : { run: option };
  const locate = (path: readonly PropertyKey[]): string => ["checks", index, ...path].join(".");
  if (typeof check.run !== "function") return validate(CheckSpec, check, locate);
  const { run, name = `check ${index + 1}`, ...rest } = validate(FunctionCheck, check, locate);
  if (functions.has(name)) throw new UsageError(`Two checks are called "${name}". Give each its own name.`);
  functions.set(name, run);
  return { ...rest, name, run: null };
}

function readTools(definitions: ToolDefinition[]): SuppliedTool[] {
  const tools = definitions.map(defineTool).map(toTool);
  const names = [...TAKEN_NAMES, ...tools.map(({ name }) => name)];
  const twice = names.find((name, index) => names.indexOf(name) < index);
  if (twice) throw new UsageError(`There is already a tool called "${twice}". Give yours another name.`);
  return tools;
}

function toTool(definition: ToolDefinition): SuppliedTool {
  const { name, description, schema, readOnly } = definition;
  return {
    name,
    description,
    schema,
    effect: readOnly ? "read" : "command",
    summarize: (input) => JSON.stringify(input),
    async run(input, { workspace: cwd, signal }) {
      const result = await untilAborted(async () => definition.run(input, { cwd, signal }), signal);
      return typeof result === "string" ? result : (JSON.stringify(result) ?? "Done.");
    },
  };
}
