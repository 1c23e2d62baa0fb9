import { oneLine } from "../../util/format.ts";
import { suggest } from "../../util/suggest.ts";
import type { Cell } from "./matrix.ts";
import type { Mistakes } from "./mistakes.ts";

export interface Linked extends Cell {
  needs: string[];
}

/** Finds what each job needs, and puts it after those. The file's order is kept otherwise. */
export function link(cells: readonly Cell[], mistakes: Mistakes): Linked[] {
  const called = new Map<string, Cell[]>();
  for (const cell of cells) {
    for (const name of new Set([cell.name, cell.spec.name])) {
      if (!called.get(name)?.push(cell)) called.set(name, [cell]);
    }
  }
  const needsOf = (cell: Cell): Cell[] =>
    (cell.spec.needs ?? []).flatMap((name) => {
      const meant = called.get(name);
      if (meant) return paired(cell, meant);
      const hint = oneLine(suggest(name, [...called.keys()]), 200);
      mistakes.add(cell, "needs", `there is no job called ${name}. ${hint}`);
      return [];
    });

  const linked = new Map<Cell, Linked>();
  // A list and no recursion, which a chain of thousands would overflow.
  const path: { cell: Cell; needs: Cell[]; next: number }[] = [];
  const depths = new Map<Cell, number>();
  const enter = (cell: Cell): void => {
    const from = depths.get(cell);
    if (from === undefined) {
      depths.set(cell, path.length);
      path.push({ cell, needs: [...new Set(needsOf(cell))], next: 0 });
      return;
    }
    const names = [...path.slice(from).map((step) => step.cell.name), cell.name];
    mistakes.add(cell, "needs", `a cycle: ${oneLine(names.join(" needs "), 300)}. Take one need out.`);
  };
  for (const first of cells) {
    if (!linked.has(first)) enter(first);
    for (let step = path.at(-1); step; step = path.at(-1)) {
      const need = step.needs[step.next++];
      if (need && !linked.has(need)) enter(need);
      if (need) continue;
      linked.set(step.cell, { ...step.cell, needs: step.needs.map(({ name }) => name) });
      path.pop();
    }
  }
  return [...linked.values()];
}

/** Between two matrices over repositories, a job waits only for those in its own. */
function paired({ spec, repo }: Cell, meant: Cell[]): Cell[] {
  const beside = meant.filter((other) => other.spec.matrix?.repo && other.repo === repo);
  return spec.matrix?.repo && beside.length > 0 ? beside : meant;
}
