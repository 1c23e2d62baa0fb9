import { type Block, code, paragraph, type Section, type Span, spansOf, type Text, toned } from "./blocks.ts";
import { bylineOf, figuresOf, titleOf, verdictOf } from "./headline.ts";
import { escaped } from "./markup.ts";
import type { Report } from "./report.ts";
import { sectionsOf } from "./sections.ts";

/** Words that a forge makes into a mention, a link, a reference or an emoji, even when they are escaped. */
const LIVE = /@|:\/\/|www\.|(mailto|xmpp):|#\d|\bGH-\d|:[\w+-]+:/i;
const SYNTAX = /[\\`*[\]<>|~#]|&(?=#?\w+;)|\$(?!\d)|(?<![a-z\d])_|_(?![a-z\d])/gi;

/** GitHub's flavour, for the description of a pull request. A fold is HTML, which a chat would show as it is. */
export function markdownOf(report: Report, { folds = true } = {}): string {
  const { reason, next } = report;
  const status = verdictOf(report);
  const figures = figuresOf(report).map(({ label, value, detail }) => [
    `${label}: `,
    toned(value, "strong"),
    ` (${detail})`,
  ]);
  const parts = [
    `# ${inline(`${status[0]?.toUpperCase()}${status.slice(1)}: ${titleOf(report)}`)}`,
    lines(reason),
    block({ kind: "list", items: [...figures, ["Next: ", code(next)]] }),
    markdownOfSections(sectionsOf(report), { folds }),
    "---",
    inline(`${bylineOf(report)}. Made by untildone from the run's journal.`),
  ];
  return `${parts.join("\n\n")}\n`;
}

/** A section with nothing to say is left out. */
export function markdownOfSections(sections: readonly Section[], { folds = true } = {}): string {
  return sections
    .filter(({ blocks }) => blocks.length > 0)
    .flatMap(({ title, blocks }) => [
      `## ${title}`,
      ...(folds ? blocks : blocks.flatMap(unfolded)).map(block),
    ])
    .join("\n\n");
}

function unfolded(one: Block): Block[] {
  if (one.kind !== "folded") return [one];
  return [paragraph(`${one.summary}:`), ...one.blocks.flatMap(unfolded)];
}

function block(one: Block): string {
  switch (one.kind) {
    case "paragraph":
    case "note":
      return opening(one.text);
    case "quote":
      return lines(one.text).replace(/^/gm, "> ");
    case "list":
      return one.items.map((item) => `- ${opening(item)}`).join("\n");
    case "table": {
      const rule = one.columns.map((column) => (one.figures?.includes(column) ? "--:" : "---"));
      const rows = one.rows.map((row) => row.map((cell) => inline(cell, true)));
      return [one.columns, rule, ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n");
    }
    case "folded": {
      const summary = `<details${one.isOpen ? " open" : ""}><summary>${escaped(one.summary)}</summary>`;
      return [summary, ...one.blocks.map(block), "</details>"].join("\n\n");
    }
  }
}

function lines(text: string): string {
  return text.split("\n").map(opening).filter(Boolean).join("  \n");
}

/** Text at the start of a line, where a dash or a number could begin a list, a rule or a heading. */
function opening(text: Text): string {
  return inline(text)
    .trim()
    .replace(/^[-+=:]/, "\\$&")
    .replace(/^(\d+)([.)])(?= |$)/, "$1\\$2");
}

function inline(text: Text, inTable = false): string {
  const asCode = (content: string): string => codeSpan(inTable ? content.replaceAll("|", "\\|") : content);
  const asWords = (content: string): string =>
    content
      .replace(/\s+/g, " ")
      .replace(/\S+/g, (word) => (LIVE.test(word) ? asCode(word) : word.replace(SYNTAX, "\\$&")));
  const span = (one: Span): string => {
    if (typeof one === "string") return asWords(one);
    if ("code" in one) return asCode(one.code.replace(/[^\S ]/g, " "));
    return one.tone === "strong" ? `**${asWords(one.text.trim())}**` : asWords(one.text);
  };
  return spansOf(text).map(span).join("");
}

function codeSpan(content: string): string {
  const longest = (content.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length), 0);
  const [fence, gap] = ["`".repeat(longest + 1), longest > 0 ? " " : ""];
  return `${fence}${gap}${content || " "}${gap}${fence}`;
}
