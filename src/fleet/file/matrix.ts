import { basename } from "node:path";
import { namesGoalFile } from "../../schema/goal/source.ts";
import type { Mistakes } from "./mistakes.ts";
import type { JobSpec } from "./spec.ts";

const MAX_JOBS = 10_000;
const LABEL_LENGTH = 40;

/** One job of the file, or one cell of a matrix. */
export interface Cell {
  name: string;
  repo: string;
  goal: string;
  /** The job as it was written, and its place in the list. */
  spec: JobSpec;
  index: number;
}

/** A job for each goal in each repository, each with a name of its own. */
export function expand(specs: readonly JobSpec[], mistakes: Mistakes): Cell[] {
  const cells: Cell[] = [];
  for (const [index, spec] of specs.entries()) {
    const axis = (key: "repo" | "goal", otherwise?: string): [label: string, value: string][] => {
      const [listed, single = otherwise] = [spec.matrix?.[key], spec[key]];
      if (listed && spec[key]) mistakes.add({ index }, key, "it is in the matrix too. Keep one of the two.");
      if (listed?.length) return labelled(listed, key);
      if (single !== undefined && !listed) return [["", single]];
      mistakes.add({ index }, "name", `the job ${spec.name} has no ${key}.`);
      return [];
    };
    const [repos, goals] = [axis("repo", "."), axis("goal")];
    if (cells.length + repos.length * goals.length > MAX_JOBS) {
      mistakes.add({ index }, "name", `a batch holds at most ${MAX_JOBS} jobs. Split the file.`);
      break;
    }
    for (const [ofRepo, repo] of repos) {
      for (const [ofGoal, goal] of goals)
        cells.push({ name: [spec.name, ofRepo, ofGoal].filter(Boolean).join("-"), repo, goal, spec, index });
    }
  }
  refuseDuplicates(cells, mistakes);
  return cells;
}

/** A label is a file's or repository's last name, or the first words of an objective. */
function labelled(values: readonly string[], key: string): [string, string][] {
  return values.map((value, position) => {
    const isPath = key === "repo" || namesGoalFile(value);
    const last = isPath ? basename(value.replace(/^.*:/, "")).replace(/\.(git|md)$/i, "") : value;
    const words = last.slice(0, LABEL_LENGTH).match(/\w+/g);
    return [words?.join("-") ?? String(position + 1), value];
  });
}

/** Some file systems, and so git on them, take Core and core for the same branch. */
function refuseDuplicates(cells: readonly Cell[], mistakes: Mistakes): void {
  const taken = new Set<string>();
  for (const cell of cells) {
    const remedy = cell.spec.matrix ? "Move one to a job with another name." : "Rename one.";
    if (taken.has(cell.name.toLowerCase()))
      mistakes.add(cell, "name", `two jobs would be called ${cell.name}. ${remedy}`);
    taken.add(cell.name.toLowerCase());
  }
}
