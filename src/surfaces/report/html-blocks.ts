import type { Status } from "../../schema/status.ts";
import { plural } from "../../util/format.ts";
import { TONES } from "../text/summary.ts";
import { type Block, code, note, spansOf, type Text } from "./blocks.ts";
import { type Markup, markup } from "./markup.ts";
import type { Patch } from "./patch.ts";

const OPEN = { files: 6, linesOfFile: 120, lines: 200 };
const PILL_TONES = { ...TONES, skipped: "quiet", undone: "warning" };
const LINE_KINDS: Record<string, string> = { "+": "added", "-": "removed", " ": "kept" };

export function pill(status: Status | "skipped" | "undone"): Markup {
  return markup`<span class="status ${PILL_TONES[status]}">${status}</span>`;
}

export function block(one: Block): Markup {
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

/** A fold for each file, of which the first few are open, and a note of whatever was cut. */
export function patchFiles(run: string, { files, leftOut }: Patch): Markup[] {
  const rest = (what: string): Markup =>
    block(note(`${what} not shown. For all of it: `, code(`untildone diff ${run}`)));
  let room = OPEN.lines;
  const shown = files.map(({ path, lines, cut }, at) => {
    const isOpen =
      at < (files.length > OPEN.files ? 2 : OPEN.files) && lines.length <= Math.min(room, OPEN.linesOfFile);
    if (isOpen) room -= lines.length;
    const body = lines.map(
      (line) => markup`<span class="${LINE_KINDS[line.charAt(0)] ?? "hunk"}">${line}</span>`,
    );
    return markup`<details class="file"${isOpen && " open"}><summary>${path}</summary><pre><code>${body}</code></pre>${cut > 0 && rest(plural(cut, "more line"))}</details>\n`;
  });
  return leftOut > 0 ? [...shown, rest(plural(leftOut, "changed file"))] : shown;
}

export function inline(text: Text): Markup[] {
  return spansOf(text).map((span) => {
    if (typeof span === "string") return markup`${span}`;
    return "code" in span
      ? markup`<code>${span.code}</code>`
      : markup`<span class="${span.tone}">${span.text}</span>`;
  });
}
