import { isDeepStrictEqual } from "node:util";
import type { Mend } from "../rule.ts";
import { copyKeys, differingKeys, isTable, type Key, type Table } from "./keys.ts";

/** Protects these keys of a JSON file. One that was broken at the start is there to be repaired. */
export function jsonKeys(keys: readonly Key[]): Mend {
  return (before, now) => {
    const [wanted, found] = [parseJson(before), parseJson(now)];
    if (!wanted) return now;
    if (!found) return differingKeys(keys, wanted, {}).length > 0 ? before : now;
    const differing = differingKeys(keys, wanted, found);
    if (differing.length === 0) return now;
    copyKeys(differing, wanted, found);
    if (isDeepStrictEqual(wanted, found)) return before;
    const text = `${JSON.stringify(found, null, /^[ \t]+(?=")/m.exec(now || before)?.[0])}\n`;
    return now.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text;
  };
}

export function parseJson(text: string): Table | undefined {
  try {
    const value: unknown = JSON.parse(text.trim() || "{}");
    return isTable(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
