export const code = (text: string): string => `\`${text}\``;

/** Help that was written for a terminal, where these characters mean nothing. */
export const escaped = (text: string): string => text.replace(/[<>*_$]/g, "\\$&");

/** A row for each item, and a column for each function that has something to say of one. */
export function table<Item>(
  items: readonly Item[],
  cells: Record<string, (item: Item) => string | undefined>,
): string {
  const columns = Object.entries(cells).filter(([, cell]) => items.some(cell));
  const rows = [
    columns.map(([heading]) => heading),
    columns.map(() => "---"),
    ...items.map((item) => columns.map(([, cell]) => (cell(item) ?? "").replaceAll("|", "\\|"))),
  ];
  return rows.map((row) => `| ${row.join(" | ")} |`).join("\n");
}
