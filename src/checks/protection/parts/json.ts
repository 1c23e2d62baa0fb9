import { isDeepStrictEqual } from "node:util";
import type { Mend } from "../rule.ts";
import { isTable, type Key, keysIn, type Mending, type Table } from "./keys.ts";

export function jsonKeys(keys: readonly Key[]): Mend {
  return keysIn({ parse: parseJson, write }, keys);
}

function write(mended: Table, { before, now }: Mending): string {
  if (isDeepStrictEqual(parseJson(before), mended)) return before;
  const text = `${JSON.stringify(mended, null, /^[ \t]+(?=")/m.exec(now || before)?.[0])}\n`;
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
