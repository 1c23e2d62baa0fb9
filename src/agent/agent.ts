import type { Model, ToolSpec } from "../model/model.ts";
import type { Toolbox } from "../tools/pipeline.ts";

/** A model, its tools, and the thread in which it works. */
export interface Agent {
  /** The main one. `takeModel` says which of it, its fallback and its escalation to ask. */
  model: Model;
  toolbox: Toolbox;
  specs: readonly ToolSpec[];
  thread: string;
  /** A subagent's job, which a compaction puts back in place of the run's plan and checks. */
  job?: string;
  /** What all of its requests are for, a compaction's too. */
  purpose?: Purpose;
  /** Gets the text of replies as it streams. */
  onText(text: string): void;
}

/** What a request is for, as the `x-untildone-phase` header gives it. */
export type Purpose = "plan" | "act" | "review" | "compact" | "task";
