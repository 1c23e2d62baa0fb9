import type { RunEvent } from "../../schema/events/event.ts";
import { oneLine, plural, someOf } from "../../util/format.ts";
import { type Line, line } from "./line.ts";
import { field } from "./summary.ts";

/** Hooks that may run a whole test suite. The others come with every call, and are quick. */
const SLOW_HOOKS = ["Stop", "PostVerify"];

/** What the user's instructions, memory, hooks and servers add to a run. */
export function narrateExtensions(event: RunEvent): Line[] {
  switch (event.type) {
    case "guidance.loaded": {
      const read = [
        ...event.files,
        ...(event.skills.length > 0 ? [plural(event.skills.length, "skill")] : []),
      ];
      return read.length > 0 ? [field("Follows", someOf(read, 8), "quiet")] : [];
    }
    case "hook.started":
      return SLOW_HOOKS.includes(event.event)
        ? [line(`  ${event.event} hook: ${oneLine(event.command)}`, "quiet")]
        : [];
    case "done.held":
      return [line(`  Held back by a ${event.event} hook: ${oneLine(event.reason, 200)}`, "warning")];
    case "server.listed":
      return [line(`MCP server ${event.name}: ${plural(event.count, "tool")}`, "quiet")];
    default:
      return [];
  }
}

export function rememberedLine(isNew: boolean): Line {
  return isNew
    ? line("Remembered, for every new run in this project.", "good")
    : line("That is remembered already.");
}
