import { plural } from "../../../util/format.ts";
import { chop, fit } from "../../text/fit.ts";
import { colors, safe } from "./rows.ts";

/** A longer line is generated or minified, and nobody reads it. */
const LONGEST_LINE = 1000;

/** A unified diff in colour, or its first `most` lines and how many more there are. */
export function diffRows(patch: string, width: number, most = Number.POSITIVE_INFINITY): string[] {
  const lines = safe(patch).replace(/\n$/, "").split("\n");
  const shown = lines.length > most + 1 ? lines.slice(0, most) : lines;
  let isHeader = false;
  const rows = shown.flatMap((text) => {
    // Inside a hunk, `--- x` is a removed line that began with two dashes.
    isHeader = text.startsWith("diff ") || (isHeader && !text.startsWith("@@"));
    const parts = text.length > LONGEST_LINE ? [fit(text, width)] : chop(text, width);
    return parts.map(isHeader ? colors.bold : colorOf(text));
  });
  const rest = lines.length - shown.length;
  return rest > 0 ? [...rows, colors.dim(fit(`… ${plural(rest, "more line")}`, width))] : rows;
}

function colorOf(text: string): (row: string) => string {
  if (text.startsWith("+")) return colors.green;
  if (text.startsWith("-")) return colors.red;
  return text.startsWith("@@") ? colors.cyan : colors.dim;
}
