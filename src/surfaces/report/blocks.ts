import type { Tone } from "../text/line.ts";

/** Any of these may hold anything. A renderer escapes all of them, whoever wrote them. */
export type Span = string | { code: string } | { text: string; tone: Tone };
export type Text = Span | Span[];

export type Block =
  | { kind: "paragraph" | "note"; text: Text }
  | { kind: "quote"; text: string }
  | { kind: "list"; items: Text[] }
  | { kind: "table"; columns: string[]; figures?: string[]; rows: Text[][] }
  | { kind: "folded"; summary: string; isOpen: boolean; blocks: Block[] };

export interface Section {
  /** By which a renderer knows it. A section that is only listed needs none. */
  id?: string;
  title: string;
  blocks: Block[];
}

/** Keeps a report well within what a pull request's description can hold. */
const MOST_ROWS = 30;

export const code = (text: string): Span => ({ code: text });
export const toned = (text: string, tone: Tone): Span => ({ text, tone });
export const paragraph = (...text: Span[]): Block => ({ kind: "paragraph", text });
export const note = (...text: Span[]): Block => ({ kind: "note", text });

/** One of our own sentences, in which backticks stand around a command. */
export function sentence(text: string): Span[] {
  return text.split(/(?<!\S)`([^`]+)`(?![^\s.,;:])/).map((part, index) => (index % 2 ? code(part) : part));
}

export function spansOf(text: Text): Span[] {
  return Array.isArray(text) ? text : [text];
}

/** Nothing for no items, and a note of how many were left out for too many. */
export function list(items: Text[], most = MOST_ROWS): Block[] {
  return items.length === 0 ? [] : [{ kind: "list", items: items.slice(0, most) }, ...more(items, most)];
}

/** The same for rows. The columns named in `figures` are set flush right. */
export function table(
  columns: string[],
  rows: Text[][],
  { figures = [] as string[], most = MOST_ROWS } = {},
): Block[] {
  if (rows.length === 0) return [];
  return [{ kind: "table", columns, figures, rows: rows.slice(0, most) }, ...more(rows, most)];
}

function more({ length }: readonly unknown[], most: number): Block[] {
  return length > most ? [note(`And ${length - most} more, which `, code("report --json"), " lists.")] : [];
}
