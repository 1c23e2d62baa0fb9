import { shellWord } from "../util/format.ts";
import { RUNNERS } from "./runners/list.ts";
import { Project } from "./runners/project.ts";
import type { CommandKind, Runner } from "./runners/runner.ts";

export type { CommandKind };

/** Folders whose projects are samples, scaffolding or other people's code. */
const NOT_A_PART =
  /^(examples?|samples?|demos?|docs?|bench(es|marks?)?|fuzz|templates?|tests?|fixtures|testdata|third[-_]party|external|deps|android|ios)$/i;
/** As in services/api. */
const MAX_DEPTH = 2;

interface Found {
  runner: Runner;
  project: Project;
  command: string;
}

/**
 * The project's own commands for its tests, its type checker or its linter: one for each language at its root, and
 * one for each subfolder in a language that the root does not have.
 */
export function detectCommands(root: string, kind: CommandKind): string[] {
  const project = new Project(root);
  const found = byLanguage(project, kind);
  const specific = found.filter(({ runner }) => runner.language !== "any");
  const own =
    specific.length > 0 ? specific : (kind === "tests" ? byLanguage(project, "guess") : found).slice(0, 1);
  // A Makefile is taken to cover the whole repository.
  const parts = own[0]?.runner.language === "any" ? [] : inSubfolders(project, kind, own, MAX_DEPTH);
  // A check that runs no test never passes, so it would keep the goal from being met.
  const tested = [...own, ...parts.filter(canStart)].filter((each) => kind !== "tests" || hasTests(each));
  return (tested.length > 0 ? tested : own.slice(0, 1)).map(({ project: { root: folder }, command }) =>
    folder === root ? command : `cd ${shellWord(project.relative(folder))} && ${command}`,
  );
}

function byLanguage(project: Project, kind: CommandKind | "guess"): Found[] {
  const found = new Map<string, Found>();
  for (const runner of RUNNERS) {
    const command = !found.has(runner.language) && runner.detect?.[kind]?.(project);
    if (command) found.set(runner.language, { runner, project, command });
  }
  return [...found.values()];
}

function inSubfolders(parent: Project, kind: CommandKind, above: readonly Found[], depth: number): Found[] {
  if (depth === 0) return [];
  const covered = new Set(["any", ...above.map(({ runner }) => runner.language)]);
  return parent.subfolders(NOT_A_PART).flatMap((project) => {
    const own = byLanguage(project, kind).filter(({ runner }) => !covered.has(runner.language));
    return [...own, ...inSubfolders(project, kind, [...above, ...own], depth - 1)];
  });
}

function canStart({ project, command }: Found): boolean {
  return project.canRun(command.split(" ")[0] ?? "");
}

/** A script called "test" is taken at its word. */
function hasTests({ runner, project, command }: Found): boolean {
  if (command === project.script("test")) return true;
  const related = RUNNERS.filter(({ language }) => language === runner.language);
  return related.some(({ testFiles, sourcesWithTests, declaration }) =>
    project.hasFileAnywhere(
      (name, path) =>
        testFiles?.test(name) ||
        (sourcesWithTests?.test(name) && declaration && project.mentions(path, declaration)),
    ),
  );
}
