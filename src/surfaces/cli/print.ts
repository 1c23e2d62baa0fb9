import { type Line, paint } from "../text/line.ts";

export function print(lines: readonly Line[], stream: NodeJS.WriteStream = process.stdout): void {
  if (lines.length > 0) stream.write(paint(lines, stream));
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value)}\n`);
}
