import type { GivenCheck } from "./goal/given-checks.ts";
import type { GoalSource } from "./goal/source.ts";
import type { GoalSpec } from "./goal/spec.ts";
import type { Settings } from "./settings/schema.ts";

/** What flags or library options say about the goal. They beat the goal file. */
export interface GoalOverrides extends Omit<GoalSpec, "checks"> {
  checks?: GivenCheck[];
  check_timeout?: number;
}

export interface GoalEdit {
  /** A file replaces the whole goal; an objective, only the words. */
  source?: GoalSource;
  overrides: GoalOverrides;
}

/** What a user asks of a process, as plain data. */
export type Request = {
  settings: Settings;
  overrides: GoalOverrides;
  say?: string;
  /** Another run, of which the model is told. */
  carry?: string;
  /** What the user has done since the model last worked, of which it is told too. */
  notes?: string[];
} & (
  | { kind: "goal"; workspace: string; source: GoalSource; worktreeAt?: string; resultBranch?: string }
  | { kind: "conversation"; workspace: string }
  | { kind: "resume" /** What is said is added to the objective. */; isFollowUp?: boolean }
);
