import { expect, test } from "vitest";
import { looksMet } from "../../src/machine/conditions.ts";
import { EMPTY_STATE, fold } from "../../src/schema/fold/state.ts";

const goal = (objective, items = []) => ({ objective, source: "typed", checks: [], items });
const after = (...events) => events.reduce(fold, EMPTY_STATE);
const started = (goal) => ({ type: "run.started", kind: "goal", goal, budget: {}, settings: {} });
const drafted = (item) => ({
  type: "checks.drafted",
  checks: [{ name: "greets", run: "sh greets.sh", by: "model", item }],
  files: ["greets.sh"],
});

test("checks drafted for one objective do not prove another, but outlast an edit of anything else", () => {
  const editedTo = (edited) =>
    after(
      started(goal("greet")),
      drafted(),
      { type: "goal.edited", goal: edited },
      { type: "baseline.finished", tree: "a", passed: true, results: [] },
      { type: "act.finished", end: "replied" },
    );
  const reworded = editedTo(goal("greet, and say goodbye"));
  expect([looksMet(reworded), reworded.drafts]).toEqual([false, [{ path: "greets.sh" }]]);
  expect(looksMet(editedTo({ ...goal("greet"), protect: ["docs"] }))).toBe(true);
});

test("an item keeps its standing and its drafts where it moves, and does not lend them to its twin", () => {
  const state = after(
    started(goal("list", ["tidy", "build", "tidy"])),
    { type: "item.started", item: 0 },
    drafted(0),
    { type: "item.finished", item: 0, status: "proven" },
    { type: "goal.edited", goal: goal("longer list", ["plan", "tidy", "build", "tidy"]) },
  );
  expect(state.items.map(({ status }) => status)).toEqual(["todo", "proven", "todo", "todo"]);
  expect(state.goal.checks.map(({ item }) => item)).toEqual([1]);
});
