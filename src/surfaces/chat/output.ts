import type { RunEvent } from "../../schema/events/event.ts";
import { messageOf } from "../../util/errors.ts";
import { type Line, line } from "../text/line.ts";
import type { View } from "../view/view.ts";

/** What a chat has to show. Its text is the model's or a command's: a surface makes it safe for its own medium. */
export type Output =
  /** `view` is that of the event's run, after it. A `past` event is of an earlier conversation. */
  | { type: "event"; event: RunEvent; view: View; past: boolean }
  /** All that a goal did before this chat was there. A night's events are not told one by one. */
  | { type: "found"; view: View }
  /** A preview of the next reply of the run at work. */
  | { type: "text"; text: string; view: View }
  /** `failed`: they say why what the person asked for was not done. */
  | { type: "lines"; lines: Line[]; failed?: true }
  | { type: "markdown"; text: string }
  | { type: "diff"; patch: string }
  /** Whether work is under way, the goal, or the settings. */
  | { type: "changed" }
  | { type: "quit" };

export function failure(error: unknown): Output {
  return { type: "lines", lines: [line(messageOf(error), "bad")], failed: true };
}
