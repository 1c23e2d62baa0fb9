import { MAIN_THREAD } from "../events/conversation.ts";
import type { RunEvent } from "../events/event.ts";
import { REVIEW_THREAD } from "../events/review.ts";

export interface GuidanceState {
  /** As it was at the start, so that the prompt and the tool list are the same in every process. */
  guidance: { text: string; hasSkills: boolean } | null;
  /** What the model has offered for later runs, and is not saved yet. */
  lessons: string[];
  /** Those that this process added to the project's memory. */
  savedLessons: string[];
  /** Whether the run's rules or the user have refused one of the worker's calls. */
  wasRefused: boolean;
}

export const NO_GUIDANCE: GuidanceState = {
  guidance: null,
  lessons: [],
  savedLessons: [],
  wasRefused: false,
};

const LESSON = /(?:^[ \t*-]*|[.!] \**)LESSON\**:\**[ \t]*(\S.{0,999})/gim;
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
      return { lessons: [], savedLessons: event.lessons };
    case "run.resumed":
      // What the model believed when it could get no further is not borne out by a later success.
      return {
        savedLessons: [],
        ...((event.after === "blocked" || event.after === "stalled") && { lessons: [] }),
      };
    case "tool.refused":
      return event.thread === REVIEW_THREAD ? undefined : { wasRefused: true };
    default:
      return undefined;
  }
}
