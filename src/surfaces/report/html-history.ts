import type { Judgement, Remedy } from "../../schema/events/pursuit.ts";
import { formatDuration, oneLine, plural } from "../../util/format.ts";
import type { Tone } from "../text/line.ts";
import { type Block, type Span, table, toned } from "./blocks.ts";
import { progressChart, spendChart, timelineChart } from "./charts.ts";
import { labelOf, leadingSeries } from "./headline.ts";
import { Markup, markup } from "./markup.ts";
import type { Report } from "./report.ts";

type Round = Report["rounds"][number];

const MOST_CHARTS = 4;
const OPEN_ROUNDS = 8;
const TREND_TONES: Record<Judgement["trend"], Tone> = {
  better: "good",
  same: "quiet",
  climbing: "warning",
  worse: "bad",
};
const REMEDIES: Record<Remedy, string> = {
  "roll-back": "rolled back",
  nudge: "told it was stuck",
  replan: "new plan",
  restart: "fresh start",
  escalate: "stronger model",
  "give-up": "gave up",
};

/** Each chart that has something to show, with its caption and key. */
export function charts(report: Report): Markup[] {
  const { spent, rounds, rollbacks } = report;
  const figure = (title: string, svg: string, keys: (string | false)[] = []): Markup =>
    markup`<figure><figcaption><b>${title}</b>${keys.map((key) => key && markup`<span class="key ${key.replace(" ", "-")}">${key}</span>`)}</figcaption>${new Markup(svg)}</figure>\n`;
  const trends = Object.keys(TREND_TONES).filter((trend) => rounds.some((round) => round.trend === trend));
  const spendTitle = `${spent.cost ? "Cost" : "Tokens"} so far${spent.estimated ? ", estimated" : ""}`;
  return [
    ...leadingSeries(report)
      .filter(({ points }) => points.length > 1)
      .slice(0, MOST_CHARTS)
      .map((series) =>
        figure(labelOf(series), progressChart(series, spent.seconds), [
          series.target !== undefined && "target",
        ]),
      ),
    ...(rounds.length > 0
      ? [figure("Rounds", timelineChart(report), [...trends, rollbacks.length > 0 && "rolled back"])]
      : []),
    ...(report.spend.length > 0 ? [figure(spendTitle, spendChart(report))] : []),
  ];
}

/** The attempts whose history is not the run's own, each as a report to draw charts and rounds from. */
export function attemptsApart(report: Report): { attempt: number; own: Report }[] {
  return report.attempts
    .filter(({ kept }) => !kept)
    .map(({ attempt, rounds, series, rollbacks }) => ({
      attempt,
      own: { ...report, rounds, series, rollbacks, spend: [] },
    }));
}

export function roundsTable({ rounds }: Report): Block[] {
  const rows = rounds.map((round) => [
    `${round.round}`,
    trendText(round),
    resultText(round),
    `${round.steps}`,
    formatDuration(round.to - round.from),
  ]);
  const figures = ["Steps", "Time"];
  const blocks = table(["Round", "Trend", "Result", ...figures], rows, { figures, most: Infinity });
  const summary = `${plural(rounds.length, "round")}, one by one`;
  return rounds.length > 0 ? [{ kind: "folded", summary, isOpen: rounds.length <= OPEN_ROUNDS, blocks }] : [];
}

export function trendText({ trend }: Round): Span {
  return trend ? toned(trend, TREND_TONES[trend]) : toned("not judged", "quiet");
}

export function resultText({ result, remedy }: Round): Span[] {
  return [oneLine(result, 200), toned(remedy ? ` → ${REMEDIES[remedy]}` : "", "warning")];
}
