import { MAIN_THREAD } from "../events/conversation.ts";
import type { RunEvent } from "../events/event.ts";

export interface GuidanceState {
  /** As it was at the start, so that the prompt and the tool list are the same in every process. */
  guidance: { text: string; hasSkills: boolean } | null;
  /** What the model has offered for later runs, and is not saved yet. */
  lessons: string[];
  /** Whether the model has tried what it was not allowed to. */
  hasOverstepped: boolean;
}

export const NO_GUIDANCE: GuidanceState = { guidance: null, lessons: [], hasOverstepped: false };

const LESSON = /^[ \t*-]*LESSON\**:\**[ \t]*(\S.{0,999})/gim;
const MAX_LESSONS = 5;

export function foldGuidance(state: GuidanceState, event: RunEvent): Partial<GuidanceState> | undefined {
  switch (event.type) {
    case "guidance.loaded":
      return { guidance: { text: event.text, hasSkills: event.skills.length > 0 } };
    case "reply.received": {
      if (event.thread !== MAIN_THREAD) return undefined;
      const offered = Array.from(event.text.matchAll(LESSON), ([, lesson = ""]) => lesson);
      return { lessons: [...new Set([...state.lessons, ...offered])].slice(-MAX_LESSONS) };
    }
    case "lessons.saved":
      return { lessons: [] };
    case "tool.refused":
    case "protection.refused":
    case "protection.enforced":
      return { hasOverstepped: true };
    default:
      return undefined;
  }
}
