import type * as z from "zod";
import type { Command, Shell } from "../process/shell.ts";
import type { Recorder } from "../schema/fold/state.ts";
import type { Outputs } from "../store/outputs.ts";
import type { Image } from "./images.ts";

/** What a tool can change: nothing, the run's own notes, the files that it names, or anything at all. */
export type Effect = "read" | "note" | "write" | "command";

export interface Tool<Input = unknown> {
  name: string;
  description: string;
  schema: z.ZodType<Input>;
  /** A JSON Schema to show the model in place of `schema`, for a tool that checks its own input. */
  parameters?: Record<string, unknown>;
  effect: Effect;
  /** Of a tool that only reads: whether this call has others change things for it. */
  leadsToChanges?(input: Input): boolean;
  /** The call in a few words, for people. */
  summarize(input: Input): string;
  /** Text is a success. A thrown error is a failure, and its message goes to the model. */
  run(input: Input, context: ToolContext): Promise<ToolResult | string> | ToolResult | string;
}

export interface ToolResult {
  ok: boolean;
  text: string;
  images?: Image[];
}

/** A file that a tool is about to write. `path` is relative to the workspace, with links followed. */
export interface PendingWrite {
  path: string;
  before: Buffer | undefined;
  after: Buffer;
}

/** Gives the reason to refuse a write, if there is one. */
export type WriteGuard = (write: PendingWrite) => Promise<string | undefined> | string | undefined;

/** How the commands of some tools differ from the rest of the run's, such as a reviewer's in its copy. */
export type CommandOptions = Pick<Command, "env" | "grant" | "takesChildren">;

/** What the tools of one run share. */
export interface Workbench {
  workspace: string;
  recorder: Recorder;
  shell: Shell;
  outputs: Outputs;
  commandOptions?: CommandOptions;
  writeGuards: readonly WriteGuard[];
  /** Whether a search must pass over this file. */
  isUnreadable?(path: string): boolean;
}

export interface ToolContext extends Workbench {
  thread: string;
  call: string;
  /** The id under which this call's whole output is stored. */
  output: string;
  /** How much of a result the model is shown. */
  maxBytes: number;
  signal: AbortSignal;
}

/** Infers a tool's input from its schema. */
export function tool<Input>(definition: Tool<Input>): Tool<Input> {
  return definition;
}
