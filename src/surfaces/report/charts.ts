import { formatDuration } from "../../util/format.ts";
import { labelOf } from "./headline.ts";
import { type Markup, markup } from "./markup.ts";
import type { Report } from "./report.ts";
import type { Series } from "./series.ts";

// Places are percentages and type is in pixels, so a chart fits any width and stays legible. Colours are the page's.
const HEIGHT = 150;
const MOST_DOTS = 40;
const TIME_STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14_400, 21_600, 43_200];
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 4 });

type Points = Series["points"];

interface Plot {
  name: string;
  label: string;
  points: Points;
  seconds: number;
  target?: number;
  /** Whether the values are whole numbers. */
  counts: boolean;
  /** `step` is the distance between two ticks. */
  format(value: number, step: number): string;
}

/** A measure of progress over the run's time, with its target. */
export function progressChart(series: Series, seconds: number): string {
  const { points, target, measure } = series;
  const label = labelOf(series);
  return plot({
    name: "progress",
    label,
    points,
    seconds,
    target,
    counts: measure !== "metric",
    format: short,
  });
}

/** Dollars over time, or tokens where the price is unknown. */
export function spendChart({ spend, spent }: Pick<Report, "spend" | "spent">): string {
  const inDollars = Boolean(spent.cost);
  const totals = spend.map(({ seconds, cost, tokens }) => ({
    seconds,
    value: inDollars ? (cost ?? 0) : tokens,
  }));
  return plot({
    name: "spend",
    label: inDollars ? "Dollars spent" : "Tokens spent",
    points: [{ seconds: 0, value: 0 }, ...totals],
    seconds: spent.seconds,
    counts: !inDollars,
    format: inDollars ? dollars : short,
  });
}

/** Each round as a bar as long as it took, above the line if it gained and below if it lost. */
export function timelineChart({
  rounds,
  rollbacks,
  spent,
}: Pick<Report, "rounds" | "rollbacks" | "spent">): string {
  const x = across(spent.seconds);
  const reach = {
    better: [0, 28],
    same: [22, 12],
    climbing: [28, 18],
    worse: [28, 28],
    open: [22, 12],
  } as const;
  const bars = rounds.map(({ round, from, to, trend, result }) => {
    const [y, height] = reach[trend ?? "open"];
    const span = x(to) - x(from);
    const width = rounded(Math.max(span - Math.min(span / 5, 0.3), 0.1));
    const number =
      span > 5 &&
      trend !== null &&
      trend !== "same" &&
      markup`<text class="number" x="${rounded(x(from) + width / 2)}%" y="${y + height / 2 + 4}" text-anchor="middle">${round}</text>`;
    return markup`<rect class="${trend ?? "open"}" x="${x(from)}%" width="${width}%" y="${y}" height="${height}"><title>Round ${round}: ${result || "not judged"}</title></rect>${number}`;
  });
  const marks = rollbacks.map(
    ({ at, to }) =>
      markup`<circle class="rollback" cx="${x(at)}%" cy="64" r="3"><title>Back to ${to === 0 ? "the start" : `round ${to}`}</title></circle>`,
  );
  const body = markup`<line class="grid" x2="100%" y1="28" y2="28"/>${bars}${marks}`;
  return frame("timeline", "Timeline of rounds", 68, spent.seconds, body);
}

function plot({ name, label, points, seconds, target, counts, format }: Plot): string {
  const values = [...points.map(({ value }) => value), target ?? 0, 0];
  const ticks = valueTicks(Math.min(...values), Math.max(...values), counts);
  const [low = 0, high = 1] = [ticks[0], ticks.at(-1)];
  const x = across(seconds);
  const y = (value: number): number => rounded(HEIGHT * (1 - (value - low) / (high - low)));
  const level = (kind: string, value: number): Markup =>
    markup`<line class="${kind}" x2="100%" y1="${y(value)}" y2="${y(value)}"/>`;

  // A value holds until the next is measured, so the line is a staircase.
  const [first = { seconds: 0, value: 0 }] = points;
  const steps = points.map((point) => `H${x(point.seconds)}V${y(point.value)}`).join("");
  const path = `M${x(first.seconds)} ${y(first.value)}${steps}H100`;
  const dots = (name === "progress" && points.length <= MOST_DOTS ? points : []).map(
    (point) =>
      markup`<circle class="dot" cx="${x(point.seconds)}%" cy="${y(point.value)}" r="3.5"><title>${point.value} at ${formatDuration(point.seconds)}</title></circle>`,
  );
  const body = markup`${ticks.map((tick) => markup`${level("grid", tick)}<text x="-8" y="${y(tick) + 4}" text-anchor="end">${format(tick, (ticks[1] ?? high) - low)}</text>`)}
${target !== undefined && level("target", target)}
<svg height="${HEIGHT}" viewBox="0 0 100 ${HEIGHT}" preserveAspectRatio="none" overflow="visible"><path class="area" d="${path}V${y(0)}H${x(first.seconds)}Z"/><path class="line" d="${path}" vector-effect="non-scaling-stroke"/></svg>${dots}`;
  const described = `${label}: from ${first.value} to ${rounded(points.at(-1)?.value ?? 0)}`;
  return frame(name, described, HEIGHT, seconds, body);
}

function frame(name: string, label: string, height: number, seconds: number, body: Markup): string {
  const x = across(seconds);
  const step = TIME_STEPS.find((step) => seconds / step < 6) ?? 86_400 * Math.ceil(seconds / 5 / 86_400);
  const times = Array.from({ length: Math.floor(seconds / step) + 1 }, (_, index) => index * step).map(
    (time) =>
      markup`<text x="${x(time)}%" y="${height + 18}" text-anchor="middle">${formatDuration(time)}</text>`,
  );
  return markup`<svg class="chart ${name}" role="img" aria-label="${label}" width="100%" height="${height + 24}" overflow="visible">${body}${times}</svg>`
    .text;
}

function across(seconds: number): (time: number) => number {
  return (time) => rounded((100 * time) / (seconds || 1));
}

/** At most six round numbers that enclose the values. */
function valueTicks(low: number, high: number, counts: boolean): number[] {
  const rough = Math.max((high - low || 1) / 5, counts ? 1 : 0);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * ([1, 2, 5].find((times) => times * unit >= rough) ?? 10);
  const first = Math.floor(low / step);
  const length = Math.max(Math.ceil(high / step) - first, 1) + 1;
  return Array.from({ length }, (_, index) => Number(((first + index) * step).toPrecision(12)));
}

/** With as many decimals as it takes to tell two ticks apart. */
function dollars(value: number, step: number): string {
  return `$${value.toFixed(step >= 1 || value === 0 ? 0 : Math.max(2, Math.ceil(-Math.log10(step) - 1e-9)))}`;
}

function short(value: number): string {
  return COMPACT.format(value).replace("K", "k");
}

function rounded(value: number): number {
  return Math.round(value * 100) / 100;
}
