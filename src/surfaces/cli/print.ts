import { type Line, paint } from "../text/line.ts";
import { spelledOut } from "../text/plain.ts";

export function print(lines: readonly Line[], stream: NodeJS.WriteStream = process.stdout): void {
  if (lines.length > 0) stream.write(paint(lines, stream));
}

export function printJson(value: unknown): void {
  process.stdout.write(`${spelledOut(JSON.stringify(value))}\n`);
}
