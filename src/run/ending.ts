import { dirname } from "node:path";
import { CannotStart } from "../checks/cannot-start.ts";
import { blockedBy } from "../machine/conditions.ts";
import { awaitsBudgetForReview, failingFindings } from "../machine/review-rules.ts";
import type { End } from "../machine/run.ts";
import { withWorktree } from "../phases/worktree.ts";
import type { NewEvent } from "../schema/events/event.ts";
import { LIMITS, spentLimits } from "../schema/fold/budget.ts";
import type { RunState } from "../schema/fold/state.ts";
import { threadOf } from "../schema/fold/threads.ts";
import { checksBy } from "../schema/goal/goal.ts";
import { budgetText } from "../schema/wording.ts";
import { codeOf, messageOf } from "../util/errors.ts";
import { oneLine, shellWord, someOf } from "../util/format.ts";
import { Paused } from "../util/interruptions.ts";

type Next = { next: string; resume_flags?: string };

/** The last event of a process: why it ended, and the one command to type next. */
export function endingOf(state: RunState, end: End): Extract<NewEvent, { type: "run.ended" }> {
  const explained = explain(state, end);
  return {
    type: "run.ended",
    outcome: end.outcome,
    ...explained,
    ...withWorktree(state, end.outcome, explained),
    ...keptHidden(state, end),
    ...(end.error instanceof Paused && end.error.handover && { handover: true }),
    spent: state.spent,
    checks_by: checksBy(state.goal),
  };
}

function keptHidden({ id }: RunState, { error }: End): { reason: string; hidden_output: string } | undefined {
  if (!(error instanceof CannotStart && error.check.hidden)) return undefined;
  const reason = `The hidden check "${error.check.name}" cannot start. What it printed is the hidden_output in: untildone log ${id} --json`;
  return { reason, hidden_output: error.why };
}

function explain(state: RunState, { outcome, error }: End): { reason: string } & Next {
  const resume = `untildone resume ${state.id}`;
  const goOn = `untildone exec --continue --run ${state.id} "…"`;
  switch (outcome) {
    case "done":
      return {
        reason: `Every check passed, and passed again ${state.inPlace ? "in place" : "in a fresh copy"}.${leftOut(state)}${changedSinceProof(state)}${unheard(state)}`,
        next: `untildone report ${state.id}`,
      };
    case "replied":
      return { reason: "The model replied.", next: goOn };
    case "blocked":
      return {
        reason: `${blockedBy(state) ?? "A person is needed."}${dispute(state)}`,
        ...unblocking(state),
      };
    case "stalled":
      if (state.kind === "conversation")
        return { reason: "The model kept making the same calls, with the same results.", next: goOn };
      return {
        reason: `The checks stopped improving, even with a new plan and a fresh start.${heldBack(state)}${filesLeft(state)}`,
        next: answer(state, "a hint"),
      };
    case "paused":
      return { reason: messageOf(error ?? "The run was paused."), next: resume };
    case "failed":
      return {
        reason: codeOf(error) === "ENOSPC" ? "The disk is full. Free some space." : messageOf(error),
        next: resume,
      };
    case "exhausted": {
      const limits = spentLimits(state);
      const ranOut = budgetText(Object.fromEntries(limits.map((limit) => [limit, state.budget[limit]])));
      const doubled = limits.map((limit) => {
        const { used, format } = LIMITS[limit];
        return `--max-${limit} ${format(Math.ceil(used(state.spent) * 2)).replace("$", "")}`;
      });
      return {
        reason: `The budget ran out: ${ranOut}.${unreviewed(state)}${heldBack(state)}${filesLeft(state)}`,
        ...resumingWith(state, doubled),
      };
    }
  }
}

/** The files were compared with the proof a moment ago, but a save can come at any moment. */
function changedSinceProof({ id, tree, latest }: RunState): string {
  return tree === latest?.tree ? "" : ` Files changed after that. To see which: untildone recheck ${id}`;
}

/** What the user says while the last checks run comes too late, and the proof does not cover it. */
function unheard(state: RunState): string {
  const { messages } = threadOf(state);
  const late = messages
    .slice(messages.findLastIndex(({ role }) => role === "assistant") + 1)
    .findLast(({ role, text }) => role === "user" && state.said.includes(text));
  return late ? ` The model never got to read what you said: "${oneLine(late.text, 200)}"` : "";
}

function unreviewed(state: RunState): string {
  if (awaitsBudgetForReview(state)) return " The checks pass, but the work has not been reviewed.";
  return state.hasNews ? " The model has yet to act on what you last said." : "";
}

/** A dispute that a review could not settle is the user's to decide. */
function dispute(state: RunState): string {
  const upheld = failingFindings(state).filter(({ status }) => status === "upheld");
  if (upheld.length === 0 || state.blocker === null) return "";
  const lines = upheld.map(({ name, reason }) => `\n  ${name}${reason ? `: ${oneLine(reason, 200)}` : ""}`);
  return `\nA review has upheld what the model disputes:${lines.join("")}\nSay who is right, or drop these findings: untildone resume ${state.id} --no-review`;
}

function heldBack({ heldBack }: RunState): string {
  return heldBack === null ? "" : ` A hook still objects: "${oneLine(heldBack, 200)}"`;
}

/** What is on disk now, which the user's own changes, a stash or a rebase may have made differ from any round. */
function filesLeft({ id, progress, rollback, tree, latest }: RunState): string {
  const isAsChecked = !latest || tree === latest.tree;
  const changed = isAsChecked
    ? ""
    : ` The files have changed since the checks last ran. To see them: untildone diff ${id}`;
  if (progress.wentBackTo === null) return changed;
  const best = progress.wentBackTo === 0 ? "at the start" : `after round ${progress.wentBackTo}`;
  const { undone, kept } = rollback ?? {};
  const state =
    kept || !isAsChecked
      ? `The run's own changes are back as they were ${best}, the best reached.`
      : `The files are as they were ${best}, the best reached.`;
  return [
    ` ${state}`,
    undone && `Rolled back: ${undone}.`,
    kept && `Kept, because they are or may be yours, and not checked since: changes to ${kept}.`,
    !isAsChecked && "The files have changed again since.",
    `For the last ones: untildone restore ${id} --to last`,
  ]
    .filter(Boolean)
    .join(" ");
}

function leftOut({ putBack }: RunState): string {
  const paths = putBack.map(({ path }) => path);
  return paths.length > 0 ? ` Changes to ${someOf(paths)} were not allowed, and were put back.` : "";
}

function unblocking(state: RunState): Next {
  const { goal, items, progress } = state;
  const allowing = globsFor(progress.refusedChanges.paths).map((glob) => `--allow-edit ${shellWord(glob)}`);
  if (allowing.length > 0) return resumingWith(state, allowing);
  return goal?.checks.length === 0 && items.length === 0 && state.blocker === null
    ? resumingWith(state, ['--verify "COMMAND"'])
    : { next: answer(state, "your answer") };
}

function resumingWith({ id }: RunState, flags: string[]): Next {
  return {
    next: [`untildone resume ${id}`, ...flags].join(" "),
    ...(flags.length > 0 && { resume_flags: flags.join(" ") }),
  };
}

function answer({ id }: RunState, what: string): string {
  return `untildone say --run ${id} "${what}"`;
}

/** Several files of one folder stand for the folder: a migration will go on to their neighbours. */
function globsFor(paths: readonly string[]): string[] {
  const literal = (path: string): string => path.replace(/[\\*?[\]{}()!]/g, "\\$&");
  const isAlone = (path: string): boolean =>
    dirname(path) === "." || !paths.some((other) => other !== path && dirname(other) === dirname(path));
  return [...new Set(paths.map((path) => (isAlone(path) ? literal(path) : `${literal(dirname(path))}/**`)))];
}
