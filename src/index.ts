export type { RunEvent } from "./events/event.ts";
export { defineTool, type ToolDefinition } from "./surfaces/library/define-tool.ts";
export type { CheckOption, GoalOptions, ResumeOptions } from "./surfaces/library/options.ts";
export { type RunHandle, type RunResult, resumeRun, runGoal } from "./surfaces/library/run-goal.ts";
