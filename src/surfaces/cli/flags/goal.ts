import type { Command } from "commander";
import { addFlags, flag, repeatable } from "./flag.ts";

export function addGoalFlags(command: Command): void {
  addFlags(command, "Checks", [
    repeatable("--verify <command>", "a command that must pass; by default, the project's tests"),
    flag("--check-timeout <time>", "how long one check may take (default: 30m)"),
    repeatable("--allow-edit <glob>", "let the model change these protected files"),
    repeatable("--protect <glob>", "protect these files too"),
    flag("--yes", "take the checks that the model drafts without asking"),
  ]);
}

export function addBudgetFlags(command: Command, { rounds = true } = {}): void {
  addFlags(command, "Budget, over all restarts", [
    flag("--max-time <time>", "such as 90m (default: 8h)"),
    flag("--max-cost <usd>", "(default: 20, where the price is known)"),
    flag("--max-tokens <count>", "such as 5M; cached ones count"),
    flag("--max-steps <count>", "model replies (default: 2000)"),
    ...(rounds ? [flag("--max-rounds <count>", "rounds of work, each followed by the checks")] : []),
  ]);
}
