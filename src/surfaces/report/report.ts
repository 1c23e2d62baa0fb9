import type { ChangedFile, TestChanges } from "../../schema/changes.ts";
import type { KeptChange } from "../../schema/events/test-changes.ts";
import type { CheckResult } from "../../schema/events/verification.ts";
import { refusalsOf, unanswered } from "../../schema/fold/approvals.ts";
import type { Item } from "../../schema/fold/goal.ts";
import type { RunState } from "../../schema/fold/state.ts";
import type { Check } from "../../schema/goal/goal.ts";
import { type ReviewRecord, reviewRecordOf } from "../../schema/review-record.ts";
import { type AttemptReport, attemptReport, type Status, UNDONE } from "../../schema/status.ts";
import { plural } from "../../util/format.ts";
import type { Round, Tally } from "./tally.ts";

export type Result = Pick<CheckResult, "passed" | "summary" | "hidden" | "tests" | "metric" | "diagnostics">;

/** What the journal only names, read from the run's folder. Each is null if that has been removed. */
export interface Stored {
  tests: TestChanges | null;
  files: ChangedFile[] | null;
}

export interface OpenQuestion {
  by: "model" | "untildone";
  about?: string;
  text: string;
  /** The command that answers it, if it has one of its own. */
  answer?: string;
}

/** All that a report says, as `report --json` prints it. */
export interface Report
  extends Stored,
    Pick<RunState, "kind" | "started" | "spent" | "budget" | "flaky" | "refusals">,
    Pick<
      Tally,
      "models" | "workers" | "resumes" | "edits" | "series" | "rollbacks" | "commits" | "warnings" | "phases"
    > {
  run: string;
  price_notes: string[];
  status: Status;
  reason: string;
  next: string;
  objective: string;
  updated: string;
  /** The files have been restored to the start. */
  undone: boolean;
  /** Empty for a run with one. The run's own rounds, series and rollbacks are the kept one's. */
  attempts: (AttemptReport & Pick<Report, "rounds" | "series" | "rollbacks">)[];
  rounds: Omit<Round, "trees">[];
  checks: {
    name: string;
    /** Null for a hidden check, or a function. */
    command: string | null;
    by: Check["by"];
    hidden: boolean;
    before: Result | null;
    after: Result | null;
  }[];
  drafts: { files: string[]; revisions: string[] };
  review: ReviewRecord;
  /** The files have changed since the checks last ran. */
  stale: boolean;
  /** Why a hook keeps the run from being done. */
  objection: string | null;
  proof: { where: "fresh copy" | "in place"; caveats: string[] } | null;
  items: (Item & { rounds: number; checks: string[] })[];
  questions: OpenQuestion[];
  /** The changes to protected files that stay, and the tests that went with their source. */
  test_changes: KeptChange[];
  removed_tests: string[];
  tests_put_back: Pick<RunState["putBack"][number], "path" | "reason" | "saved">[];
  protected: Tally["protectedEdits"];
  /** All of them. `refusals` holds the newest distinct ones. */
  refused_calls: number;
  /** Files that the user changed meanwhile. */
  users_files: string[];
  spend: Tally["curve"];
  model_said: string;
}

export function reportOf(tally: Tally, status: Status, stored: Stored): Report {
  const { run, models, workers, resumes, edits, rounds, series, rollbacks, commits, warnings, phases } =
    tally;
  const { id, kind, goal, started, spent, budget, flaky, latest, proof } = run;
  const checks = goal?.checks ?? [];
  return {
    run: id,
    kind,
    status,
    ...standing(tally, status),
    undone: run.isUndone,
    objective: goal?.objective ?? run.said[0] ?? "",
    ...{
      started,
      updated: run.time,
      models,
      workers,
      resumes,
      edits,
      spent,
      budget,
      price_notes: run.priceNotes,
      phases,
    },
    checks: checks.map(({ name, run: command, by, hidden = false }) => ({
      name,
      command: hidden ? null : command,
      by,
      hidden,
      before: shown(tally.firsts.find(({ result }) => result.name === name)?.result),
      after: shown(latest?.results.find((result) => result.name === name)),
    })),
    drafts: { files: run.drafts.map(({ path }) => path), revisions: tally.revisions },
    review: reviewRecordOf(run),
    stale: latest !== null && (tally.isRestored || (run.touched && run.tree !== latest.tree)),
    objection: run.heldBack,
    // An item's proof has no receipt, and is not the goal's.
    proof: proof?.receipt ? { where: run.inPlace ? "in place" : "fresh copy", caveats: proof.caveats } : null,
    items: run.items.map((item, index) => ({
      ...item,
      rounds: rounds.filter((round) => round.item === index).length,
      checks: checks.filter((check) => check.item === index).map(({ name }) => name),
    })),
    questions: status === "done" ? [] : questionsOf(tally),
    ...stored,
    attempts: run.attempts.map((attempt) => {
      const { rounds = [], series = [], rollbacks = [] } = tally.histories[attempt.number - 1] ?? {};
      return { ...attemptReport(run, attempt), rounds: rounds.map(withoutTrees), series, rollbacks };
    }),
    rounds: rounds.map(withoutTrees),
    ...{ flaky, series, rollbacks, commits, warnings },
    test_changes: run.keptChanges?.changes ?? [],
    removed_tests: run.keptChanges?.removed_tests ?? [],
    tests_put_back: run.putBack.map(({ path, reason, saved }) => ({ path, reason, saved })),
    protected: tally.protectedEdits,
    refusals: refusalsOf(run, status === "done"),
    refused_calls: tally.refusedCalls,
    users_files: Object.keys(run.usersFiles),
    spend: tally.curve,
    model_said: tally.lastWords,
  };
}

function withoutTrees({ trees, ...round }: Round): Omit<Round, "trees"> {
  return round;
}

function standing({ run, isRestored }: Tally, status: Status): Pick<Report, "reason" | "next"> {
  const { id, ending, race, waiting, worktree, commits } = run;
  const phase = race ? plural(race.states.length, "attempt") : run.phase;
  if (ending && run.isUndone) {
    return {
      reason: `${UNDONE} The run had ended ${ending.outcome}: ${ending.reason}`,
      next: `untildone restore ${id} --to last`,
    };
  }
  if (ending) {
    const since = isRestored ? "Other files have been restored since it ended. Before that: " : "";
    // A run that is done points to its report, unless it has a branch to merge.
    const isSeen = status === "done" && !(worktree && commits.count > 0);
    return { reason: since + ending.reason, next: isSeen ? `untildone diff ${id}` : ending.next };
  }
  if (status === "crashed")
    return { reason: `Its process died during ${phase}.`, next: `untildone resume ${id}` };
  const wait = waiting
    ? `It is waiting until ${new Date(waiting.until).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "long" })}: ${waiting.reason}`
    : "It is waiting for approval.";
  return {
    reason: status === "waiting" ? wait : `It is still at work, in ${phase}. This is how it stands so far.`,
    next: `untildone attach ${id}`,
  };
}

function shown(result: CheckResult | undefined): Result | null {
  if (!result) return null;
  const { passed, summary, hidden, tests, metric, diagnostics } = result;
  return { passed, summary, hidden, tests, metric, diagnostics };
}

function questionsOf({ run, itemWords }: Tally): OpenQuestion[] {
  const { id, blocker, plan, items } = run;
  return [
    ...(blocker === null ? [] : [{ by: "model", text: blocker } as const]),
    ...plan
      .filter(({ status }) => status === "blocked")
      .map(({ text, question }): OpenQuestion => {
        return question ? { by: "model", about: text, text: question } : { by: "model", text };
      }),
    ...items.flatMap(({ text: about, question }, index): OpenQuestion[] => {
      if (!question) return [];
      const words = itemWords[index];
      return [{ by: words === undefined ? "untildone" : "model", about, text: words ?? question }];
    }),
    ...unanswered(run).map(
      (question): OpenQuestion => ({
        by: "untildone",
        text: `It needs approval to ${question.subject}`,
        answer: `untildone approve ${question.id} --run ${id}`,
      }),
    ),
  ];
}
