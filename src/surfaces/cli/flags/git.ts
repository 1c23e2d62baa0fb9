import type { Command } from "commander";
import { addFlags, flag } from "./flag.ts";

export function addGitFlags(command: Command): void {
  addFlags(command, "Git", [
    flag("--commit", "commit each round that improves, with only the run's own changes"),
    flag("--worktree", "work and commit on a new branch, in a folder of its own"),
    flag("--no-commit", "overrule a settings file").hideHelp(),
    flag("--no-worktree", "overrule a settings file").hideHelp(),
  ]);
}
