import type { Budget } from "../../schema/goal/goal.ts";
import { readTypedFile } from "../../util/typed-file.ts";
import { parseLocatedYaml } from "../../util/yaml/document.ts";
import { expand } from "./matrix.ts";
import { Mistakes } from "./mistakes.ts";
import { type Linked, link } from "./needs.ts";
import { BatchSpec, JobList } from "./spec.ts";

const MAX_KB = 1024;

export interface BatchFile {
  budget: Budget;
  cells: Linked[];
  /** What is wrong so far. Whoever looks at the repositories adds to it. */
  mistakes: Mistakes;
}

export function readBatchFile(path: string, shownAs: string): BatchFile {
  const text = readTypedFile(path, shownAs);
  const source = { file: shownAs, maxKb: MAX_KB };
  const firstLine = text.split("\n").find((line) => !/^\s*(#.*|---)?\s*$/.test(line)) ?? "";
  const isList = /^\s*[-[]/.test(firstLine);
  const { value, locate } = parseLocatedYaml(text, isList ? JobList : BatchSpec, source);
  const { jobs, budget = {} } = Array.isArray(value) ? { jobs: value } : value;
  const mistakes = new Mistakes((index, key) =>
    locate([...(isList ? [] : ["jobs"]), index, ...(key ? [key] : [])]),
  );
  return { budget, cells: link(expand(jobs, mistakes), mistakes), mistakes };
}
