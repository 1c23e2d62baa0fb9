// The one way in which a surface reaches runs. Runs are named by id, and all that passes is plain data.
// What only some commands need is in the files beside this one, so that the others need not load it.

import { isLive, observe } from "../run/status.ts";
import type { Observed } from "../schema/status.ts";
import { firstLine } from "../store/journal-reader.ts";
import { RunFolder } from "../store/run-folder.ts";
import { findRun, runsAt } from "./stored/catalog.ts";

export { changeTerms, clear, edit, warn } from "./amend.ts";
export { Conversation } from "./conversation.ts";
export { resume, revive, start, type Terms } from "./detach.ts";
export {
  conversationAt,
  diff,
  goalAt,
  goalAtWork,
  newestTree,
  settingsAfter,
  settingsAt,
  settingsOver,
} from "./look.ts";
export { send } from "./send.ts";
export { pause, say } from "./steer.ts";
export { findConversation, findResumable, list } from "./stored/catalog.ts";
export { subscribe, type Update, untilChanged } from "./subscribe.ts";

/** The id of the run with this prefix, or else of the one that is live at `here`, or else of the newest. */
export function find(here: string, prefix?: string): string {
  const live = prefix === undefined ? runsAt(here).find(({ folder }) => isLive(folder)) : undefined;
  return (live?.folder ?? findRun(here, prefix)).id;
}

export function status(run: string): Observed {
  return observe(new RunFolder(run));
}

/** Whether a run has a process, or is about to be given one. Cheap enough to ask often. */
export function isAtWork(run: string): boolean {
  return isLive(new RunFolder(run));
}

/** Whether the run's first event is on disk. A run that could not start leaves nothing. */
export function exists(run: string): boolean {
  return firstLine(new RunFolder(run).journal) !== undefined;
}

/** The id of the run with this prefix, or else of the newest at `here`. */
export function findNewest(here: string, prefix?: string): string {
  return findRun(here, prefix).id;
}

/** The same, but a goal comes before any conversation, however much newer that is. */
export function findGoalFirst(here: string, prefix?: string): string {
  return findRun(here, prefix, "goal").id;
}

/** Whether any run on this machine has an id that begins so. */
export function isRunPrefix(prefix: string): boolean {
  return RunFolder.all().some(({ id }) => id.startsWith(prefix));
}
