import { isDeepStrictEqual } from "node:util";
import type { Restore } from "../rule.ts";

export type Table = Record<string, unknown>;
/** The way to a value in nested tables. */
export type Key = readonly string[];

/** A file's two texts, and the protected keys in which they differ. */
export interface KeyDifference {
  before: string;
  now: string;
  differing: Key[];
}

interface Syntax {
  parse(text: string): Table | undefined;
  write(restored: Table, restoring: KeyDifference): string;
}

/** Protects these keys of a file. One that was broken at the start is there to be repaired. */
export function keysIn({ parse, write }: Syntax, keys: readonly Key[]): Restore {
  return (before, now) => {
    const [wanted, found] = [parse(before), parse(now)];
    if (!wanted) return now;
    if (!found) return differingKeys(keys, wanted, {}).length > 0 ? before : now;
    const differing = differingKeys(keys, wanted, found);
    if (differing.length === 0) return now;
    copyKeys(differing, wanted, found);
    return write(found, { before, now, differing });
  };
}

export function isTable(value: unknown): value is Table {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Those of `keys` whose values differ. A "*" stands for every name at its level. */
function differingKeys(keys: readonly Key[], before: Table, now: Table): Key[] {
  return keys
    .flatMap((key) => [...expand(key, before), ...expand(key, now)])
    .filter((key) => !isDeepStrictEqual(valueAt(before, key), valueAt(now, key)));
}

/** Gives `now` the values that `before` has at these keys. */
function copyKeys(keys: readonly Key[], before: Table, now: Table): void {
  for (const key of keys) setAt(now, key, valueAt(before, key));
}

function expand([name, ...rest]: Key, value: unknown): Key[] {
  if (name === undefined) return value === undefined ? [] : [[]];
  if (!isTable(value)) return [];
  const names = name === "*" ? Object.keys(value) : [name];
  return names.flatMap((each) => expand(rest, value[each]).map((tail) => [each, ...tail]));
}

function valueAt(table: Table, key: Key): unknown {
  return key.reduce<unknown>((value, name) => (isTable(value) ? value[name] : undefined), table);
}

function setAt(table: Table, [name = "", ...rest]: Key, value: unknown): void {
  if (rest.length > 0) {
    const inner = Object.hasOwn(table, name) && isTable(table[name]) ? table[name] : {};
    setAt(inner, rest, value);
    if (Object.keys(inner).length > 0) table[name] = inner;
    else delete table[name];
  } else if (value === undefined) delete table[name];
  else table[name] = value;
}
