import type { Contender } from "./contenders.ts";
import type { Sitting } from "./trial.ts";

export interface Row {
  measure: string;
  /** By the contender's name. */
  figures: Record<string, number>;
  target?: string;
  /** What is held against the target, if that is not our figure itself. */
  ratio?: number;
  met?: boolean;
}

export function tableOf(rows: Row[], { us, peers, scale }: Sitting): string {
  const names = [us, ...peers].map(({ name }) => name);
  return markdown([
    ["measure", ...names, "target", "result"],
    ...rows.map(({ measure, figures, target = "", ratio, met }) => [
      measure,
      ...names.map((name) => formatted(figures[name])),
      target,
      [ratio && `${ratio.toFixed(2)} ×`, scale === 1 && met !== undefined && (met ? "met" : "**missed**")]
        .filter(Boolean)
        .join(", "),
    ]),
  ]);
}

export function markdown([head = [], ...rows]: string[][]): string {
  return [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

/** A row of each contender's median. We come first. */
export function rowOf<T>(measure: string, results: Map<Contender, T[]>, pick: (result: T) => number): Row {
  const figures = [...results].map(([{ name }, taken]) => [name, median(taken.map(pick))]);
  return { measure, figures: Object.fromEntries(figures) };
}

/** Holds our figure against that share of one peer's, or else of the lowest of the others. */
export function against(row: Row, share: number, target: string, peer?: string): Row {
  const [[, ours = Number.NaN] = [], ...others] = Object.entries(row.figures);
  const theirs = others.flatMap(([name, figure]) => (name === (peer ?? name) ? figure : []));
  if (theirs.length === 0) return { ...row, target };
  const ratio = ours / Math.min(...theirs);
  return { ...row, target, ratio, met: ratio <= share };
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? Number.NaN) + (sorted[Math.ceil(middle)] ?? Number.NaN)) / 2;
}

export function formatted(value: number | undefined): string {
  if (value === undefined) return "";
  return value.toLocaleString(
    "en-US",
    value < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 },
  );
}
