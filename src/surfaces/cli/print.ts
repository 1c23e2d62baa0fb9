import { type Line, paint, warningLine } from "../text/line.ts";
import { spelledOut } from "../text/plain.ts";

export function print(lines: readonly Line[], stream: NodeJS.WriteStream = process.stdout): void {
  if (lines.length > 0) stream.write(paint(lines, stream));
}

export function printWarning(message: string): void {
  print([warningLine(message)], process.stderr);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${spelledOut(JSON.stringify(value))}\n`);
}
