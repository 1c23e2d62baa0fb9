import type { Action } from "../schema/fold/actions.ts";

const STALE_CALLS = 5;
const SAME_ERRORS = 8;
/** A call that succeeds after this long was waiting for something, and may rightly be made again. */
const WAITING_SECONDS = 5;

/** How the model is going round in circles, if it is: in words that it will be told. */
export function loopIn(actions: readonly Action[]): string | undefined {
  const isStale = (action: Action, index: number): boolean =>
    !(action.ok && action.seconds >= WAITING_SECONDS) &&
    actions.slice(0, index).some(({ call, result }) => call === action.call && result === action.result);

  if (actions.length > STALE_CALLS && actions.map(isStale).slice(-STALE_CALLS).every(Boolean)) {
    const repeated = actions.slice(-STALE_CALLS);
    const names = [...new Set(repeated.map(({ name }) => name))].join(" and ");
    const edits = new Set(
      repeated.filter(({ name, ok }) => ok && (name === "edit" || name === "write")).map(({ call }) => call),
    );
    return edits.size > 1
      ? "You keep making edits that undo each other."
      : `You keep making the same ${names} calls, and get the same results.`;
  }
  const newest = actions.slice(-SAME_ERRORS);
  const isOneError =
    newest.length === SAME_ERRORS && newest.every(({ ok, result }) => !ok && result === newest[0]?.result);
  return isOneError ? `Your last ${SAME_ERRORS} calls all failed with the same error.` : undefined;
}
