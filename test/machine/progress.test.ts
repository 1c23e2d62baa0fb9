import { describe, expect, test } from "vitest";
import { planBrief, roundBrief } from "../../src/agent/briefs.ts";
import { blockedBy, looksMet, rollbackTarget } from "../../src/machine/conditions.ts";
import { judgeRound } from "../../src/machine/progress.ts";
import { EMPTY_STATE, fold } from "../../src/schema/fold/state.ts";

/** What a check of ten tests says of a tree, or, with `null`, a failing check that has no tests. */
function verdict(right, tree) {
  const passed = right === 10;
  const tests = { passed: right, failed: 10 - right, skipped: 0, missing: 0, scored: right, flaky: 0 };
  const result = { name: "check", passed, summary: "", digest: passed ? "" : `${right} are right` };
  return { tree, passed, ledger: "", results: [right === null ? result : { ...result, tests }] };
}

/** A run with no files and no model: its events go through the real fold, and its rounds before the real judge. */
function simulate(start, goal = {}) {
  const run = {
    state: {
      ...EMPTY_STATE,
      goal: { objective: "", source: "file", items: [], checks: [{ name: "check", by: "user" }], ...goal },
    },
    remedies: [],
    record(type, fields = {}) {
      run.state = fold(run.state, { type, seq: run.state.seq + 1, elapsed: 0, ...fields });
      return run;
    },
    baseline: (right, tree) => run.record("baseline.finished", verdict(right, tree)),
    begin: () => run.record("round.started", { round: run.state.spent.rounds + 1, brief: "" }),
    finish(right, end = "replied") {
      const round = run.record("act.finished", { end }).state.spent.rounds;
      const reached = verdict(right, `tree ${round}`);
      const judgement = judgeRound(run.state, reached, true);
      if (judgement.remedy) run.remedies.push([round, judgement.remedy]);
      return run.record("verify.finished", { round, ...reached, judgement });
    },
    rounds: (...rights) => rights.reduce((_, right) => run.begin().finish(right), run),
    /** The tree that the run would go back to if its budget ran out now. */
    goesBackTo: () => rollbackTarget({ ...run.state, budget: { steps: 0 } })?.tree,
  };
  return run.baseline(start, "start").record("plan.finished");
}

describe("the ladder", () => {
  test.for([
    ["a migration that stays below its start", 9, [5, 3, 1, 0, 2, 4, 6, 10]],
    ["a model that gains a test every third round", 0, [1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4, 10]],
    ["long work under a plain pass/fail check", null, Array(15).fill(null)],
  ])("leaves alone %s", ([, start, path]) => {
    expect(simulate(start).rounds(...path).remedies).toEqual([]);
  });

  test("does not undo a migration whose first round only prepared the ground", () => {
    expect(simulate(9).rounds(9, 5, 3, 1, 4, 10).remedies).toEqual([[4, "nudge"]]);
  });

  const timed = (value) => ({
    ...verdict(null, "start"),
    results: [
      {
        name: "check",
        passed: false,
        summary: "",
        digest: "x".repeat(value),
        metric: { value, gap: value, noisy: true },
      },
    ],
  });
  test.for([
    ["an install that helped once", verdict(0, "start"), Array(5).fill(verdict(5, "start"))],
    ["a noisy number", timed(9), [8, 7, 12, 6].map(timed)],
  ])("is climbed by a model that changes no file, after %s", ([, start, rounds]) => {
    const run = simulate(0).record("goal.edited", { goal: simulate(0).state.goal });
    run.record("baseline.finished", start);
    for (const reached of rounds) {
      const round = run.begin().record("act.finished", { end: "replied" }).state.spent.rounds;
      run.record("verify.finished", { round, ...reached, judgement: judgeRound(run.state, reached, false) });
    }
    expect(run.state.progress.remedy).toBe("give-up");
  });

  test("is climbed in sixteen rounds that are busy to no effect", () => {
    expect(simulate(1).rounds(...Array(16).fill(1)).remedies).toEqual([
      [4, "nudge"],
      [8, "replan"],
      [12, "restart"],
      [16, "give-up"],
    ]);
  });
});

describe("the best", () => {
  test("is not replaced by the half-done work that a resume finds within a round", () => {
    const run = simulate(0).rounds(8).begin().baseline(1, "wreck");
    expect(run.finish(1).goesBackTo()).toBe("tree 1");
  });

  test("outlasts a change of the checks", () => {
    const run = simulate(0).rounds(8).record("checks.drafted", { checks: [], files: [] });
    expect(run.baseline(7, "redrafted").rounds(1).goesBackTo()).toBe("redrafted");
  });

  test("is still not the start when checks are drafted before any work", () => {
    const run = simulate(9).record("checks.drafted", { checks: [], files: [] });
    expect(run.baseline(9, "drafted").rounds(1).goesBackTo()).toBeUndefined();
  });

  test("is gone back to once more if a kill came between the restore and its record", () => {
    const run = simulate(0).rounds(8, 3, 2, 1).baseline(8, "tree 1");
    expect(rollbackTarget(run.state).tree).toBe("tree 1");
    expect(rollbackTarget(run.record("rollback.finished", { to: 1, tree: "tree 1" }).state)).toBeUndefined();
  });
});

describe("checks that passed from the start of a typed objective", () => {
  const green = () => simulate(10, { source: "typed" });

  test("count once the model has stopped by itself", () => {
    expect([green(), green().rounds(10)].map(({ state }) => looksMet(state))).toEqual([false, true]);
  });

  test("do not count while a question is open, until the user answers", () => {
    const run = green()
      .record("plan.updated", { steps: [{ text: "Which?", status: "blocked" }] })
      .rounds(10);
    expect([looksMet(run.state), blockedBy(run.state)]).toEqual([false, "The model asks: Which?"]);
    expect(
      blockedBy(run.record("message.added", { thread: "main", from: "user", text: "That." }).state),
    ).toBeUndefined();
  });

  test("do not count on half-done files that a rollback brought back", () => {
    const run = green().begin().finish(10, "step-limit").rounds(2);
    expect(looksMet(run.record("rollback.finished", { to: 1, tree: "tree 1" }).state)).toBe(false);
  });

  test("do not count with a draft that passes before any work", () => {
    const run = green().record("checks.drafted", { checks: [{ name: "draft", by: "model" }], files: [] });
    expect(looksMet(run.baseline(10, "drafted").state)).toBe(false);
  });
});

test("the round after a plan does not repeat the output that the plan was shown", () => {
  const run = simulate(3);
  run.record("plan.started", { brief: planBrief(run.state) }).record("plan.finished");
  expect(roundBrief(run.state, 1)).toMatch(/FAILS: check.*\nIts output is above/);
  expect(roundBrief(run.rounds(3).state, 2)).toContain("3 are right");
});
