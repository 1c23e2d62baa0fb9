import { cpSync, existsSync, readdirSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { execa } from "execa";
import { readGoalFile } from "../../src/schema/goal/goal-file.ts";
import { UsageError, unlessMissing } from "../../src/util/errors.ts";

const PARTS = ["goal.md", "project", "judge.mjs"];
const JUDGE_TIMEOUT_MS = 600_000;

/** A folder with a goal file, the project to work on, and a judge that the model is never given. */
export class Task {
  readonly name: string;
  readonly goalFile: string;
  /** The goal in words, for a loop that takes no checks. */
  readonly prompt: string;

  constructor(readonly folder: string) {
    const missing = PARTS.filter((part) => !existsSync(join(folder, part)));
    if (missing.length > 0) throw new UsageError(`The task ${folder} has no ${missing.join(" and no ")}.`);
    this.name = basename(folder);
    this.goalFile = join(folder, "goal.md");
    const { objective, spec } = readGoalFile(this.goalFile);
    const shown = (spec.checks ?? []).filter(({ hidden }) => !hidden);
    this.prompt = [objective, ...shown.map(({ run }) => `This command must pass: ${run}`)].join("\n");
  }

  copyTo(workspace: string): void {
    cpSync(join(this.folder, "project"), workspace, { recursive: true });
  }

  /** The judge must say so, since code that exits with 0 as it is imported would end it with 0 too. */
  async isSolvedIn(workspace: string): Promise<boolean> {
    const { failed, stdout } = await execa(process.execPath, [join(this.folder, "judge.mjs")], {
      cwd: workspace,
      stdin: "ignore",
      timeout: JUDGE_TIMEOUT_MS,
      reject: false,
    });
    return !failed && stdout.split("\n").at(-1) === "solved";
  }
}

/** The tasks in a folder, or the one task that it is. */
export function tasksIn(folder: string): Task[] {
  if (existsSync(join(folder, "goal.md"))) return [new Task(resolve(folder))];
  const entries = unlessMissing(() => readdirSync(folder, { withFileTypes: true })) ?? [];
  const names = entries
    .filter((entry) => entry.isDirectory() && !entry.name.startsWith("."))
    .map(({ name }) => name);
  if (names.length === 0) throw new UsageError(`${folder} holds no tasks. Try: npm run eval -- bench/tasks`);
  return names.sort().map((name) => new Task(resolve(folder, name)));
}
