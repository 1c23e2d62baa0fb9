import { createHash } from "node:crypto";
import { bylineOf, figuresOf, titleOf, verdictOf } from "./headline.ts";
import { block, patchFiles, pill } from "./html-blocks.ts";
import { attemptsApart, charts, roundsTable } from "./html-history.ts";
import { Markup, markup } from "./markup.ts";
import type { Patch } from "./patch.ts";
import type { Report } from "./report.ts";
import { sectionsOf } from "./sections.ts";
import { STYLE } from "./style.ts";

/** One page that loads nothing and runs nothing. */
export function htmlOf(report: Report, patch: Patch): string {
  const { reason, next } = report;
  const status = verdictOf(report);
  const hash = createHash("sha256").update(STYLE).digest("base64");
  const figures = figuresOf(report).map(
    ({ label, value, detail }) => markup`<div><dt>${label}</dt><dd><b>${value}</b>${detail}</dd></div>`,
  );
  const sections = sectionsOf(report).map(({ title, blocks }) => section(title, blocks.map(block)));
  const history = [
    section("Over time", [...charts(report), ...roundsTable(report).map(block)]),
    ...attemptsApart(report).map(({ attempt, own }) =>
      section(`Attempt ${attempt}`, [...charts(own), ...roundsTable(own).map(block)]),
    ),
  ];
  // Only questions, attempts and requirements come before the charts, since they say whether the work is finished.
  const leading = [report.questions, report.attempts, report.review.requirements].filter(
    ({ length }) => length > 0,
  ).length;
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
<p class="byline">${pill(status)}<span>${bylineOf(report)}</span></p>
<h1>${titleOf(report)}</h1>
<p class="reason">${reason}</p>
<p class="note">Next: <code>${next}</code></p>
<dl>${figures}</dl>
</header>
<main>
${sections.slice(0, leading)}${history}${sections.slice(leading)}${section("Diff", patchFiles(report.run, patch))}
</main>
<footer class="note">Made by untildone from the run's journal.</footer>
</body>
</html>
`.text;
}

function section(title: string, body: Markup[]): Markup | false {
  return body.length > 0 && markup`<section><h2>${title}</h2>\n${body}</section>\n`;
}
