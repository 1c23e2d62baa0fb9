import type { Status } from "../../schema/status.ts";
import { formatCount, formatDollars, formatDuration, oneLine, plural } from "../../util/format.ts";
import type { Report } from "./report.ts";
import type { Series } from "./series.ts";

/** One of the few numbers that open a report. */
export interface Figure {
  label: string;
  value: string;
  detail: string;
}

export function titleOf({ objective }: Pick<Report, "objective">): string {
  const [first = ""] = objective.trim().split("\n");
  return oneLine(first.replace(/^(#+|[-*+] \[.?\]) /, ""), 120) || "A conversation";
}

/** The one word with which a report opens. */
export function verdictOf({ status, undone }: { status: Status; undone?: boolean }): Status | "undone" {
  return undone ? "undone" : status;
}

export function bylineOf({ run, models, workers, started, resumes }: Report): string {
  const parts = [
    `Run ${run}`,
    (workers.length > 1 ? workers.map(workerText) : models).join(", then "),
    `started ${started.slice(0, 16).replace("T", " ")} UTC`,
    resumes > 0 && `resumed ${plural(resumes, "time")}`,
  ];
  return parts.filter(Boolean).join(" · ");
}

export function figuresOf(report: Report): Figure[] {
  const { spent, files, items } = report;
  const sum = (side: "added" | "removed"): number => files?.reduce((all, file) => all + file[side], 0) ?? 0;
  const proven = report.undone ? 0 : items.filter(({ status }) => status === "proven").length;
  const [lead] = leadingSeries(report);
  const figures = [
    items.length > 0
      ? {
          label: "Items proven",
          value: `${proven} of ${items.length}`,
          detail: `${items.length - proven} open`,
        }
      : lead && progressFigure(lead, report),
    files && {
      label: "Changed",
      value: plural(files.length, "file"),
      detail: `+${sum("added")} −${sum("removed")} lines`,
    },
    {
      label: "Time",
      value: formatDuration(spent.seconds),
      detail: `${spent.rounds > 0 ? `${plural(spent.rounds, "round")}, ` : ""}${plural(spent.steps, "step")}`,
    },
    {
      label: "Cost",
      value: costText(spent, spent.estimated),
      detail: `${spent.estimated ? "about " : ""}${formatCount(spent.tokens)} tokens`,
    },
  ];
  return figures.flatMap((figure) => figure ?? []);
}

/** The measures worth a chart: a count of checks says little beside a finer one. */
export function leadingSeries({ series, items }: Report): Series[] {
  const order = ["metric", "tests", "diagnostics", "checks"];
  const finer = series.filter(
    ({ measure, target }) => measure !== "checks" && !(measure === "tests" && !target),
  );
  // Tests that pass throughout are only the guard of a goal that is about something else.
  const isFlat = ({ points }: Series): number =>
    Number(points.every(({ value }) => value === points[0]?.value));
  return (finer.length > 0 && items.length === 0 ? finer : series).toSorted(
    (a, b) => isFlat(a) - isFlat(b) || order.indexOf(a.measure) - order.indexOf(b.measure),
  );
}

export function labelOf({ measure, check = "" }: Series): string {
  const name = oneLine(check, 40);
  return {
    tests: "Tests passing",
    checks: "Checks passing",
    metric: name,
    diagnostics: `Diagnostics of ${name}`,
  }[measure];
}

/** No request costs nothing, but a request with no price costs something unknown. */
export function costText(
  { cost, tokens }: { cost: number | null; tokens: number },
  estimated: boolean,
): string {
  if (cost === null) return tokens > 0 ? "unknown" : "–";
  return `${estimated ? "about " : ""}${formatDollars(cost)}`;
}

function progressFigure(series: Series, { undone, attempts }: Report): Figure {
  const { measure, points, target } = series;
  const outOf = measure === "tests" || measure === "checks" ? ` of ${target}` : "";
  const [label, first] = [labelOf(series), points[0]?.value];
  if (undone) return { label, value: `${first}${outOf}`, detail: "as at the start" };
  const isRacing = attempts.length > 0 && !attempts.some(({ kept }) => kept);
  const detail = isRacing ? "before the attempts" : `${first} at the start`;
  return { label, value: `${points.at(-1)?.value}${outOf}`, detail };
}

function workerText({ name, from, to }: Report["workers"][number]): string {
  return `${name} in ${from === to ? `round ${from}` : `rounds ${from} to ${to}`}`;
}
