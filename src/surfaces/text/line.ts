import picocolors from "picocolors";
import { plain } from "./plain.ts";

export type Tone = "plain" | "quiet" | "strong" | "good" | "warning" | "bad";

/** Something to tell a person. Each surface gives the tone its own look. */
export interface Line {
  text: string;
  tone: Tone;
  /** It tells of a fault, and need not be said twice. */
  isWarning?: true;
}

const STYLES = { quiet: "dim", strong: "bold", good: "green", warning: "yellow", bad: "red" } as const;

export function line(text: string, tone: Tone = "plain"): Line {
  return { text, tone };
}

export function warningLine(message: string): Line {
  return { ...line(`Warning: ${message}`, "warning"), isWarning: true };
}

/** The lines as safe text for `stream`, in colour only where that is wanted. */
export function paint(lines: readonly Line[], stream: NodeJS.WriteStream): string {
  const colors = picocolors.createColors(isLively(stream) && !process.env.NO_COLOR);
  return lines.map(({ text, tone }) => `${toned(plain(text), tone, colors)}\n`).join("");
}

export function toned(text: string, tone: Tone, colors: ReturnType<typeof picocolors.createColors>): string {
  return tone === "plain" ? text : colors[STYLES[tone]](text);
}

/** Whether `stream` is a terminal that can move its cursor. */
export function isLively(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY === true && process.env.TERM !== "dumb";
}
