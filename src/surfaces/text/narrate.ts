import { MAIN_THREAD } from "../../schema/events/conversation.ts";
import type { RunEvent } from "../../schema/events/event.ts";
import type { Remedy } from "../../schema/events/pursuit.ts";
import { stateOfAttempt } from "../../schema/fold/attempts.ts";
import type { RunState } from "../../schema/fold/state.ts";
import { protectionText } from "../../schema/test-change-wording.ts";
import { budgetText, planText } from "../../schema/wording.ts";
import { oneLine, plural, someOf } from "../../util/format.ts";
import { narrateAttempts } from "./attempts.ts";
import { narrateExtensions } from "./extensions.ts";
import { type Line, line, warningLine } from "./line.ts";
import { narratePermission } from "./permission.ts";
import { narrateReview } from "./review.ts";
import { endingLines, field, resultLines } from "./summary.ts";

const ORIGINS = { user: "", project: " (found in the project)", model: " (drafted by the model)" };

const REMEDIES: Record<Remedy, string> = {
  "roll-back": "No better than the best so far: rolling back.",
  nudge: "No progress: telling the model so.",
  replan: "No progress: asking for a new plan.",
  restart: "No progress: starting again from the best snapshot, with a fresh context.",
  escalate: "No progress: switching to the stronger model.",
  "give-up": "No progress, and nothing left to try.",
};

/** An event as a person would be told it, given the state after it. Most events need no words. */
export function narrate(event: RunEvent, state: RunState): Line[] {
  if (event.attempt === undefined) return threadLines(event, state);
  const lines = threadLines(event, stateOfAttempt(state, event.attempt));
  return lines.map(({ text, tone }) => line(text.replace(/^/gm, `[${event.attempt}] `), tone));
}

function threadLines(event: RunEvent, state: RunState): Line[] {
  const thread = ("thread" in event && event.thread) || MAIN_THREAD;
  if (thread === MAIN_THREAD) return linesOf(event, state);
  // Several subagents work at once. Only their calls are news: what they say is for the main model.
  const lines = event.type.startsWith("tool.") ? linesOf(event, state) : [];
  return lines.map(({ text, tone }) => line(`    [${thread}] ${text.trimStart()}`, tone));
}

function linesOf(event: RunEvent, state: RunState): Line[] {
  switch (event.type) {
    case "run.started":
      return termsLines(state, "");
    case "run.resumed":
      return termsLines(state, `, resumed (it was ${event.after})`);
    case "goal.edited":
      return [line(`You edited the goal: ${oneLine(event.goal.objective, 200)}`, "strong")];
    case "goal.extended":
      return [line("You added to the goal.", "strong")];
    case "goal.cleared":
      return [line("You cleared the goal. Its files and its record are kept.")];
    case "checkout.adopted":
      return event.tree === event.from
        ? []
        : [line("This is a fresh checkout. Putting the run's work back.")];
    case "run.warned":
      return [warningLine(event.message)];
    case "pull_request.saved":
      return [line(`${event.draft ? "Draft pull" : "Pull"} request: ${event.url}`, "strong")];
    case "model.chosen":
      return event.replaces && !state.review
        ? [line(`${event.name} takes over from ${event.replaces}`, "warning")]
        : [];
    case "run.waiting":
      return [
        line(
          `Waiting until ${new Date(event.until).toLocaleTimeString()}: ${oneLine(event.reason, 200)}`,
          "warning",
        ),
      ];
    case "run.ended":
      return event.handover ? [line(event.reason, "quiet")] : [line(""), ...endingLines(state)];
    case "baseline.finished":
      return [line(event.renewed ? "New baseline" : "Baseline", "strong"), ...resultLines(event.results)];
    case "plan.started":
      return [line("Plan", "strong")];
    case "plan.finished":
      return state.plan.length > 0 ? [line(planText(state.plan).replace(/^/gm, "  "))] : [];
    case "milestones.planned":
      return event.milestones.map((text, at) => line(`  Milestone ${at + 1}: ${oneLine(text)}`));
    case "round.started":
      return [line(`Round ${event.round}`, "strong")];
    case "message.added":
      return event.from === "user" ? [line(`  you: ${oneLine(event.text, 200)}`)] : [];
    case "reply.received": {
      const isPlan = state.stage === "planning" && event.calls.length === 0;
      return event.text.trim() && !isPlan ? [line(`  model: ${oneLine(event.text, 200)}`, "quiet")] : [];
    }
    case "tool.started":
      return [line(`  ${event.name} ${oneLine(event.summary)}`)];
    case "tool.finished":
      return event.ok
        ? []
        : [line(`    failed: ${oneLine(event.text.split("\n", 1).join(""), 140)}`, "quiet")];
    case "verify.finished":
      return [
        ...(event.ran
          ? resultLines(event.results)
          : [line("  Nothing changed, so the last results stand.", "quiet")]),
        ...(event.judgement.remedy && !event.passed && state.blocker === null
          ? [line(`  ${REMEDIES[event.judgement.remedy]}`, "warning")]
          : []),
      ];
    case "proof.finished":
      return [
        line(`Proof, ${state.inPlace ? "in place" : "in a fresh copy"}`, "strong"),
        ...resultLines(event.results),
      ];
    case "flaky.found":
      return [line(`  Flaky: ${someOf(event.tests)}`, "warning")];
    case "protection.enforced":
      return [
        line(
          `  Put back protected files: ${someOf(event.breaches.map(({ path, what }) => `${path} (${what})`))}`,
          "warning",
        ),
        line(
          `  If any of that was yours, it is saved: untildone restore ${event.run} --to ${event.saved.slice(0, 10)}`,
        ),
      ];
    case "ruling.requested":
      return [
        line(`  Changed tests, for the review to rule on: ${someOf(event.changes.map(({ path }) => path))}`),
      ];
    case "work.withdrawn":
      return [line("Went back to the last files that worked, until you allow the rest", "warning")];
    case "work.reapplied":
      return [line("Brought back the work that was taken out")];
    case "proof.outdated":
      return [line(`Changed after the proof, so the checks run again: ${someOf(event.paths)}`, "warning")];
    case "changes.adopted":
      return event.paths.length > 0 ? [line(`Keeping your changes to ${someOf(event.paths)}`)] : [];
    case "checks.drafted":
      return [
        ...event.checks.map(({ run }) => line(`  Drafted check: ${run}`, "strong")),
        ...(event.files.length > 0 ? [line(`  In: ${someOf(event.files)}`)] : []),
        ...(event.reason ? [line(`  The model's reason: ${oneLine(event.reason, 200)}`)] : []),
      ];
    case "commit.finished":
      return [line(`Committed ${event.commit.slice(0, 10)}: ${event.subject}`)];
    case "rollback.finished":
      return [
        line(
          `Went back to ${event.to === 0 ? "the start" : `round ${event.to}`}, the best so far`,
          "warning",
        ),
        ...(event.undone
          ? [
              line(
                `  Changed ${event.undone}. To undo: untildone restore ${event.run} --to ${event.from.slice(0, 10)}`,
              ),
            ]
          : []),
        ...(event.kept ? [line(`  Kept, because they are or may be yours: changes to ${event.kept}`)] : []),
      ];
    case "item.started":
      return [
        line(
          `Item ${event.item + 1} of ${state.items.length}: ${oneLine(state.items[event.item]?.text ?? "")}`,
          "strong",
        ),
      ];
    case "item.finished":
      return [
        line(
          `Item ${event.item + 1} is ${event.status}${event.question ? `. ${oneLine(event.question, 200)}` : ""}`,
          event.status === "proven" ? "good" : "warning",
        ),
      ];
    case "context.masked":
      return [line(`Compacted: masked ${plural(event.outputs.length, "old result")}`, "quiet")];
    case "context.replaced":
      return [line("Compacted: replaced the older messages", "quiet")];
    case "restore.started":
      return event.by === "user" ? [line(`Restored the files to snapshot ${event.tree.slice(0, 10)}`)] : [];
    default:
      return [
        ...narrateReview(event),
        ...narrateAttempts(event, state),
        ...narratePermission(event),
        ...narrateExtensions(event),
      ];
  }
}

function termsLines(state: RunState, how: string): Line[] {
  const { id, goal, settings, budget, spent, worktree, workspace, priceNotes } = state;
  if (!goal) return [];
  return [
    field("Run", id + how, "strong"),
    field("Goal", oneLine(goal.objective, 200)),
    ...goal.checks.map(({ name, run, by, drafted_in }) =>
      field(
        "Check",
        `${run && run !== name ? `${name}: ${run}` : name}${drafted_in === "review" ? " (a review's finding)" : ORIGINS[by]}`,
      ),
    ),
    ...(goal.checks.length === 0
      ? [
          field(
            "Check",
            'none found, so the model will draft some. To give your own: --verify "COMMAND"',
            "warning",
          ),
        ]
      : []),
    field("Tests", protectionText(state)),
    settings.agent
      ? field("Agent", [settings.agent, settings.model].filter(Boolean).join(" with "))
      : field("Model", [settings.model, settings.base_url].filter(Boolean).join(" at ")),
    ...(settings.mode ? [field("Mode", settings.mode)] : []),
    ...(worktree ? [field("Branch", `${worktree.branch}, in ${workspace}`)] : []),
    ...priceNotes.map((note) => field("Price", note, "warning")),
    field("Budget", budgetText(budget, how ? spent : undefined)),
    line(""),
  ];
}
