import { isDeepStrictEqual } from "node:util";
import type { Restore } from "../rule.ts";
import { isTable, type Key, type KeyDifference, keysIn, type Table } from "./keys.ts";

export function jsonKeys(keys: readonly Key[]): Restore {
  return keysIn({ parse: parseJson, write }, keys);
}

function write(restored: Table, { before, now }: KeyDifference): string {
  if (isDeepStrictEqual(parseJson(before), restored)) return before;
  const text = `${JSON.stringify(restored, null, /^[ \t]+(?=")/m.exec(now || before)?.[0])}\n`;
  return now.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text;
}

export function parseJson(text: string): Table | undefined {
  try {
    const value: unknown = JSON.parse(text.trim() || "{}");
    return isTable(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
