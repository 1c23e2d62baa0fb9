import picocolors from "picocolors";
import { plain } from "./plain.ts";

export type Tone = "plain" | "quiet" | "strong" | "good" | "warning" | "bad";

/** Something to tell a person. Each surface gives the tone its own look. */
export interface Line {
  text: string;
  tone: Tone;
}

const STYLES = { quiet: "dim", strong: "bold", good: "green", warning: "yellow", bad: "red" } as const;

export function line(text: string, tone: Tone = "plain"): Line {
  return { text, tone };
}

/** The lines as safe text for `stream`, in colour only where that is wanted. */
export function paint(lines: readonly Line[], stream: NodeJS.WriteStream): string {
  const colors = picocolors.createColors(isLively(stream) && !process.env.NO_COLOR);
  return lines
    .map(({ text, tone }) => `${tone === "plain" ? plain(text) : colors[STYLES[tone]](plain(text))}\n`)
    .join("");
}

/** Whether `stream` is a terminal that can move its cursor. */
export function isLively(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY === true && process.env.TERM !== "dumb";
}
