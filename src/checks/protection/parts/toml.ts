import { isDeepStrictEqual } from "node:util";
import { parse, stringify } from "smol-toml";
import type { Restore } from "../rule.ts";
import { isTable, type Key, type KeyDifference, keysIn, type Table } from "./keys.ts";
import { restoreSpans, type Span } from "./spans.ts";

export function tomlKeys(keys: readonly Key[]): Restore {
  return keysIn({ parse: parseToml, write }, keys);
}

function write(restored: Table, { before, now, differing }: KeyDifference): string {
  const rewritten = stringify(restored);
  // Line by line keeps the comments and the order, but cannot reach into an inline table.
  const edited = restoreSpans({ find: (text) => spansUnder(differing, text), place: placeOf }, before, now);
  return isDeepStrictEqual(parseToml(edited), parseToml(rewritten)) ? edited : rewritten;
}

interface Statement extends Omit<Span, "key"> {
  key: Key;
  /** The table whose header it is, or stands under. */
  table: Key;
}

function spansUnder(keys: readonly Key[], text: string): Span[] {
  return statementsOf(text).flatMap(({ key, table, start, end }) => {
    const owner = keys.find((prefix) => prefix.every((name, at) => key[at] === name));
    // A lone key must go back under its header, while a whole table can go anywhere.
    return owner ? [{ key: JSON.stringify([owner, table.length < owner.length && table]), start, end }] : [];
  });
}

function placeOf(text: string, spanKey: string): number | undefined {
  const [, table]: [Key, Key | false] = JSON.parse(spanKey);
  if (!table) return text.length;
  return table.length === 0 ? 0 : statementsOf(text).find(({ key }) => isDeepStrictEqual(key, table))?.end;
}

/** Each header and each assignment: the fewest lines that parse. */
function statementsOf(text: string): Statement[] {
  const statements: Statement[] = [];
  let table: Key = [];
  let start = 0;
  for (const line of text.matchAll(/.*\r?\n|.+/g)) {
    const end = line.index + line[0].length;
    const source = text.slice(start, end);
    const parsed = parseToml(source);
    if (!parsed) continue;
    const isHeader = source.trimStart().startsWith("[");
    const names = namesIn(parsed);
    if (isHeader) table = names;
    if (names.length > 0)
      statements.push({ key: isHeader ? table : [...table, ...names], table, start, end });
    start = end;
  }
  return statements;
}

function namesIn(value: unknown): string[] {
  const [only, another] = isTable(value) ? Object.entries(value) : [];
  return only && !another ? [only[0], ...namesIn(only[1])] : [];
}

function parseToml(text: string): Table | undefined {
  try {
    return parse(text.replace(/^\ufeff/, ""));
  } catch {
    return undefined;
  }
}
