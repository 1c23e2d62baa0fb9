// All that a program sees of the library. These import nothing internal, so that no change there alters them.

import type * as z from "zod";
import type { Envelope, Outcome, Spent, StableEvent } from "../schemas/stable.ts";
import type { SettingOptions } from "./settings.ts";

/**
 * An event, told apart by its `type`. "(other)" is no real type. It stands for the internal ones and those of
 * later versions, so that a `switch` needs its `default`.
 */
export type RunEvent = StableEvent | (z.infer<typeof Envelope> & { type: "(other)" });

export interface RunResult {
  run: string;
  outcome: z.infer<typeof Outcome>;
  reason: string;
  spent: z.infer<typeof Spent>;
  checks: { name: string; passed: boolean; summary: string }[];
}

export interface RunHandle {
  id: string;
  /** Every event since this call, to `run.ended`. Reading it late or slowly loses nothing. */
  events: AsyncIterable<RunEvent>;
  /** Resolves for every outcome. Rejects only if the run could not start. */
  result: Promise<RunResult>;
  /** The model gets the text at its next step. */
  say(text: string): void;
  /** Ends the run as `paused`. `result` tells when it has. */
  pause(): void;
}

interface Context {
  /** The workspace, or for a check in the proof, its fresh copy. */
  cwd: string;
  signal: AbortSignal;
}

export interface ToolDefinition<Input = unknown> {
  name: string;
  description: string;
  /** A zod 4 object schema of the arguments. */
  schema: z.ZodType<Input>;
  /** True if it changes nothing, so that it may be used while planning. */
  readOnly?: boolean;
  /** What it gives goes to the model: text as it is, anything else as JSON. Throw to report a failure. */
  run(input: Input, context: Context): unknown;
}

type CheckAnswer = boolean | { passed: boolean; output?: string };
/** It passes by giving `true`. The model is shown `output`, or the message of what it throws. */
type CheckFunction = (context: Context) => CheckAnswer | Promise<CheckAnswer>;

interface CheckTerms {
  name?: string;
  /** With its unit, such as "5m". */
  timeout?: string;
  /** The model learns only whether it passed. */
  hidden?: boolean;
}

/** A command, a function, or either with the other keys of a goal file's check. */
export type CheckOption =
  | string
  | CheckFunction
  | (CheckTerms & { run: CheckFunction })
  | (CheckTerms & { run: string; report?: string; metric?: { at_most: number } | { at_least: number } });

interface Options extends SettingOptions {
  /** The workspace. By default, the current folder. */
  cwd?: string;
  checks?: readonly CheckOption[];
  /** In place of the built-in tools for files and commands. */
  tools?: readonly ToolDefinition[];
  /** `time` has its unit, such as "8h", and `cost` is in US dollars. */
  budget?: {
    time?: string;
    cost?: number;
    tokens?: number | string;
    steps?: number | string;
    rounds?: number | string;
  };
}

export type GoalOptions = Options &
  (
    | { objective: string; goalFile?: undefined; issue?: undefined }
    | { goalFile: string; objective?: undefined; issue?: undefined }
    | { issue: number | string; objective?: undefined; goalFile?: undefined }
  );

/** Where a run works and whether it commits are settled when it starts. */
export type ResumeOptions = Omit<Options, "commit" | "worktree">;
