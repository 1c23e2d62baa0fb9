import { createHash } from "node:crypto";
import { formatDuration, oneLine, plural } from "../../config/format.ts";
import type { Remedy } from "../../events/pursuit.ts";
import type { Tone } from "../text/line.ts";
import { TONES } from "../text/summary.ts";
import { type Block, code, note, spansOf, type Text, table, toned } from "./blocks.ts";
import { progressChart, spendChart, timelineChart } from "./charts.ts";
import { bylineOf, figuresOf, labelOf, leadingSeries, titleOf } from "./headline.ts";
import { Markup, markup } from "./markup.ts";
import type { Patch } from "./patch.ts";
import type { Report } from "./report.ts";
import { sectionsOf } from "./sections.ts";
import { STYLE } from "./style.ts";

const MOST_CHARTS = 4;
const OPEN = { rounds: 8, files: 6, lines: 120 };
const TREND_TONES = { better: "good", same: "quiet", climbing: "warning", worse: "bad" } satisfies Record<
  string,
  Tone
>;
const LINE_KINDS: Record<string, string> = { "+": "added", "-": "removed", " ": "kept" };
const REMEDIES: Record<Remedy, string> = {
  "roll-back": "rolled back",
  nudge: "told it was stuck",
  replan: "new plan",
  restart: "fresh start",
  escalate: "stronger model",
  "give-up": "gave up",
};

/** One page that loads nothing and runs nothing. */
export function htmlOf(report: Report, patch: Patch): string {
  const { status, reason, next } = report;
  const hash = createHash("sha256").update(STYLE).digest("base64");
  const figures = figuresOf(report).map(
    ({ label, value, detail }) => markup`<div><dt>${label}</dt><dd><b>${value}</b>${detail}</dd></div>`,
  );
  const sections = sectionsOf(report).map(({ title, blocks }) => section(title, blocks.map(block)));
  // Only questions come before the charts, since they hold the run up.
  const asked = report.questions.length > 0 ? 1 : 0;
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'sha256-${hash}'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${status}: ${titleOf(report)}</title>
<style>${new Markup(STYLE)}</style>
</head>
<body>
<header>
<p class="byline"><span class="status ${TONES[status]}">${status}</span><span>${bylineOf(report)}</span></p>
<h1>${titleOf(report)}</h1>
<p class="reason">${reason}</p>
<p class="note">Next: <code>${next}</code></p>
<dl>${figures}</dl>
</header>
<main>
${sections.slice(0, asked)}${charts(report)}${sections.slice(asked)}${diff(report, patch)}
</main>
<footer class="note">Made by untildone from the run's journal.</footer>
</body>
</html>
`.text;
}

function section(title: string, body: Markup[]): Markup {
  return markup`<section><h2>${title}</h2>\n${body}</section>\n`;
}

function charts(report: Report): Markup | false {
  const { spent, rounds, rollbacks } = report;
  const figure = (title: string, svg: string, keys: (string | false)[] = []): Markup =>
    markup`<figure><figcaption><b>${title}</b>${keys.map((key) => key && markup`<span class="key ${key.replace(" ", "-")}">${key}</span>`)}</figcaption>${new Markup(svg)}</figure>\n`;
  const trends = Object.keys(TREND_TONES).filter((trend) => rounds.some((round) => round.trend === trend));
  const spendTitle = `${spent.cost ? "Cost" : "Tokens"} so far${spent.estimated ? ", estimated" : ""}`;
  const figures = [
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
  return figures.length > 0 && section("Over time", [...figures, ...roundsTable(report).map(block)]);
}

function roundsTable({ rounds }: Report): Block[] {
  const rows = rounds.map(({ round, from, to, steps, trend, remedy, result }) => [
    `${round}`,
    trend ? toned(trend, TREND_TONES[trend]) : toned("not judged", "quiet"),
    [oneLine(result, 200), toned(remedy ? ` → ${REMEDIES[remedy]}` : "", "warning")],
    `${steps}`,
    formatDuration(to - from),
  ]);
  const figures = ["Steps", "Time"];
  const blocks = table(["Round", "Trend", "Result", ...figures], rows, { figures, most: Infinity });
  const summary = `${plural(rounds.length, "round")}, one by one`;
  return rounds.length > 0 ? [{ kind: "folded", summary, isOpen: rounds.length <= OPEN.rounds, blocks }] : [];
}

function diff({ run }: Report, { files, leftOut }: Patch): Markup | false {
  const rest = (what: string): Markup =>
    block(note(`${what} not shown. For all of it: `, code(`untildone diff ${run}`)));
  const shown = files.map(({ path, lines, cut }) => {
    const isOpen = files.length <= OPEN.files && lines.length <= OPEN.lines;
    const body = lines.map(
      (line) => markup`<span class="${LINE_KINDS[line.charAt(0)] ?? "hunk"}">${line}</span>`,
    );
    return markup`<details class="file"${isOpen && " open"}><summary>${path}</summary><pre><code>${body}</code></pre>${cut > 0 && rest(plural(cut, "more line"))}</details>\n`;
  });
  const all = leftOut > 0 ? [...shown, rest(plural(leftOut, "changed file"))] : shown;
  return all.length > 0 && section("Diff", all);
}

function block(one: Block): Markup {
  switch (one.kind) {
    case "paragraph":
      return markup`<p>${inline(one.text)}</p>\n`;
    case "note":
      return markup`<p class="note">${inline(one.text)}</p>\n`;
    case "quote":
      return markup`<blockquote>${one.text}</blockquote>\n`;
    case "list":
      return markup`<ul>${one.items.map((item) => markup`<li>${inline(item)}</li>`)}</ul>\n`;
    case "table": {
      const sides = one.columns.map((column) => one.figures?.includes(column) && markup` class="figure"`);
      const head = one.columns.map((column, at) => markup`<th${sides[at]}>${column}</th>`);
      const rows = one.rows.map(
        (row) => markup`<tr>${row.map((cell, at) => markup`<td${sides[at]}>${inline(cell)}</td>`)}</tr>\n`,
      );
      return markup`<div class="table"><table><thead><tr>${head}</tr></thead><tbody>${rows}</tbody></table></div>\n`;
    }
    case "folded":
      return markup`<details${one.isOpen && " open"}><summary>${one.summary}</summary>${one.blocks.map(block)}</details>\n`;
  }
}

function inline(text: Text): Markup[] {
  return spansOf(text).map((span) => {
    if (typeof span === "string") return markup`${span}`;
    return "code" in span
      ? markup`<code>${span.code}</code>`
      : markup`<span class="${span.tone}">${span.text}</span>`;
  });
}
