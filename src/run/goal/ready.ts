import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { CommandKind } from "../../checks/detect.ts";
import { UsageError } from "../../util/errors.ts";
import { suggest } from "../../util/suggest.ts";

/** The ready goals that name no check, and the kind of project command that each takes as its check. */
export const DETECTED_FOR: Record<string, CommandKind | undefined> = {
  "tests-pass": "tests",
  "types-clean": "types",
  "lint-clean": "lint",
};

/** The ready goal with this name, or the only one whose name starts so. `elsewhere` are further names to suggest. */
export function findReadyGoal(typed: string, elsewhere: string[] = []): { name: string; path: string } {
  const names = readyGoalNames();
  const wanted = typed.toLowerCase().replace(/\.md$/, "").replace(/[ _]/g, "-");
  const [name, ...others] = names.filter((name) => name === wanted || name.startsWith(`${wanted}-`));
  if (name && others.length === 0) return { name, path: join(packageRoot(), "goals", `${name}.md`) };
  throw new UsageError(
    `There is no ready goal called "${typed}". ${suggest(wanted, [...names, ...elsewhere])}`,
  );
}

export function readyGoalNames(): string[] {
  return readdirSync(join(packageRoot(), "goals")).map((file) => file.replace(/\.md$/, ""));
}

function packageRoot(folder = dirname(fileURLToPath(import.meta.url))): string {
  return existsSync(join(folder, "package.json")) ? folder : packageRoot(dirname(folder));
}
