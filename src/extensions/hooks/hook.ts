import type { Handler } from "../../schema/settings/hooks.ts";
import type { Declaration } from "../declared.ts";

/** Claude Code's names, but for `PostVerify`, which it has no occasion for. */
export const HOOK_EVENTS = [
  "SessionStart",
  "PreToolUse",
  "PostToolUse",
  "PostToolUseFailure",
  "SubagentStop",
  "PostVerify",
  "PreCompact",
  "Stop",
  "SessionEnd",
] as const;
export type HookEvent = (typeof HOOK_EVENTS)[number];

export interface Hook extends Pick<Handler, "if" | "timeout" | "async" | "sandbox"> {
  event: HookEvent;
  matcher?: string;
  /** For bash. */
  line: string;
  declaration: Declaration;
}

/** One moment at which hooks run. */
export interface Occasion {
  event: HookEvent;
  /** What a matcher is held against. Without these, every matcher fits. */
  names?: readonly string[];
  /** The call that a hook's `if` is held against. */
  call?: { name: string; effect: "read" | "note" | "write" | "command"; input: unknown };
  /** The event's own part of the JSON. */
  fields: Record<string, unknown>;
}

/** What hooks make of an occasion. No field lets anything through that would otherwise be stopped. */
export interface Answer {
  /** Why it must not go ahead. */
  objection?: string;
  /** For the model. */
  context?: string;
  /** For the user. */
  warning?: string;
  /** Why the whole run must pause. */
  halt?: string;
  /** The user has to approve the call. */
  ask?: boolean;
  /** The call's arguments as they should be, under Claude Code's names. */
  input?: Record<string, unknown>;
}
