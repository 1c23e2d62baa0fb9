import * as z from "zod";
import { UsageError } from "../../config/errors.ts";
import { camel } from "../../config/format.ts";
import { Duration } from "../../config/quantities.ts";
import { Settings } from "../../config/settings/schema.ts";
import { suggest } from "../../config/suggest.ts";
import { validate } from "../../config/validate.ts";
import type { GivenCheck, GoalOverrides } from "../../goal/compose.ts";
import { CheckSpec, GoalSpec } from "../../goal/spec.ts";
import type { Supplied } from "../../runtime/run.ts";
import type { CheckFunction } from "../../verify/run-check.ts";
import { type ToolDefinition, toTool } from "./define-tool.ts";

type Camel<Key> = Key extends `${infer Head}_${infer Tail}` ? `${Head}${Capitalize<Camel<Tail>>}` : Key;
type CamelKeys<T> = { [Key in keyof T as Camel<Key>]: T[Key] };

/** A command, a function, or either with the other keys of a goal file's check. */
export type CheckOption =
  | string
  | CheckFunction
  | {
      run: string | CheckFunction;
      name?: string;
      timeout?: string;
      report?: string;
      hidden?: boolean;
      metric?: { at_most: number } | { at_least: number };
    };

export type ResumeOptions = CamelKeys<z.input<typeof Settings>> & {
  /** The workspace. By default, the current folder. */
  cwd?: string;
  checks?: CheckOption[];
  /** In place of the built-in tools for files and commands. */
  tools?: ToolDefinition[];
  setup?: string;
  protect?: string[];
  allowEdit?: string[];
  knownFlaky?: string[];
  budget?: { time?: string; cost?: number; tokens?: number | string; steps?: number; rounds?: number };
};

export type GoalOptions = ResumeOptions & ({ objective: string } | { goalFile: string });

const OWN_OPTIONS = ["cwd", "checks", "tools", "objective", "goalFile"];
const FunctionCheck = z.object({
  name: z.string().optional(),
  timeout: Duration.optional(),
  hidden: z.boolean().optional(),
});

/** The options, checked and sorted into what a run stores and what it is given in code. */
export function readOptions(options: ResumeOptions): {
  settings: Settings;
  overrides: GoalOverrides;
  supplied: Supplied;
} {
  const known = [
    ...OWN_OPTIONS,
    ...[Settings, GoalSpec].flatMap(({ shape }) => Object.keys(shape).map(camel)),
  ];
  const unknown = Object.keys(options).find((key) => !known.includes(key));
  if (unknown) throw new UsageError(`Unknown option "${unknown}". ${suggest(unknown, known)}`);

  const read = <Schema extends z.ZodObject>(schema: Schema): z.output<Schema> => {
    const values = Object.keys(schema.shape).map((key) => [key, Reflect.get(options, camel(key))]);
    return validate(schema, Object.fromEntries(values), (path) => camel(path.join(".")));
  };
  const functions: Record<string, CheckFunction> = {};
  const checks = options.checks?.map((option, index): GivenCheck => {
    const check = typeof option === "object" ? option : { run: option };
    const locate = (path: readonly PropertyKey[]): string => ["checks", index, ...path].join(".");
    if (typeof check.run !== "function") return validate(CheckSpec, check, locate);
    const { name = `check ${index + 1}`, ...rest } = validate(FunctionCheck, check, locate);
    if (name in functions) throw new UsageError(`Two checks are called "${name}". Give each its own name.`);
    functions[name] = check.run;
    return { ...rest, name, run: null };
  });
  return {
    settings: read(Settings),
    overrides: { ...read(GoalSpec.omit({ checks: true })), checks },
    supplied: { functions, tools: options.tools?.map(toTool) },
  };
}
