import stringWidth from "string-width";
import type { Settings } from "../../../schema/settings/schema.ts";
import { fit } from "../../text/fit.ts";
import { type Line, line } from "../../text/line.ts";
import { colors, safe } from "./rows.ts";

export const KEYS: readonly Line[] = Object.entries({
  Enter: "send; Ctrl+J, Alt+Enter or \\ Enter starts a new line",
  Esc: "interrupt the reply, or pause the goal",
  "!": "begin a shell command, whose output the model sees",
  Tab: "complete a /command or an @path",
  "Up, Down": "what you sent before; Ctrl+R finds what holds the typed text",
  "Shift+Tab": "the next mode",
  "Ctrl+O": "unfold the last tool call, then the one before",
  "Ctrl+G": "write the message in your editor",
  "Ctrl+_": "undo; readline's keys move, cut and paste",
  "Ctrl+L": "clear the screen",
  "Ctrl+C": "clear the text, or interrupt the reply; twice, quit",
  "Ctrl+D": "quit; a goal goes on",
}).map(([key, does]) => line(`  ${key.padEnd(11)}${does}`));

/** A hint at the left, and at the right who works, in which mode. */
export function footerRow(hint: string, { agent, model, mode = "auto" }: Settings, width: number): string {
  const room = width - stringWidth(hint) - 6 - ` · ${mode}`.length;
  const terms = room > 3 ? `${fit(safe([agent, model].filter(Boolean).join(" with ")), room)} · ${mode}` : "";
  const gap = " ".repeat(Math.max(0, width - 4 - stringWidth(hint + terms)));
  return colors.dim(fit(`  ${hint}${gap}${terms}`, width));
}
