const BOX = /^(\s*)(?:[-*+]|\d+[.)])\s+\[([ xX]?)\](?!\()\s*(.*)$/;
const CODE_FENCE = /^\s*(```|~~~)/;

export function hasChecklist(markdown: string): boolean {
  return markdown.split("\n").some((line) => BOX.test(line));
}

/** The unticked items of a Markdown checklist. Lines indented under an item are part of it. */
export function checklistItems(markdown: string): string[] {
  const items: { lines: string[]; ticked: boolean }[] = [];
  let open: { indent: number; lines: string[] } | undefined;
  let inCode = false;
  for (const line of markdown.split("\n")) {
    if (CODE_FENCE.test(line)) inCode = !inCode;
    if (open && (line.trim() === "" || line.search(/\S/) > open.indent)) {
      open.lines.push(line);
      continue;
    }
    const [, indent, mark = "", text] = (!inCode && BOX.exec(line)) || [];
    open = indent !== undefined && text ? { indent: indent.length, lines: [text] } : undefined;
    if (open) items.push({ lines: open.lines, ticked: mark.trim() !== "" });
  }
  return items.filter(({ ticked }) => !ticked).map(({ lines }) => lines.join("\n").trim());
}
