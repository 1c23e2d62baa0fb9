import fc from "fast-check";
import { expect, test } from "vitest";
import { attemptMachine } from "../../src/machine/attempt.ts";
import * as results from "../../src/machine/results.ts";
import { EMPTY_STATE } from "../../src/schema/fold/state.ts";

const verdict = (passed) => ({ tree: "b", passed, results: [], ledger: "" });
const WORKING = {
  ...EMPTY_STATE,
  goal: { source: "file", checks: [{}], items: [] },
  renewal: null,
  planned: true,
  latest: verdict(false),
};
const judged = (remedy) => ({ progress: { ...WORKING.progress, remedy } });

/** What a phase may leave in the journal's fold. */
const FACTS = {
  failing: {},
  passing: { latest: verdict(true) },
  proof: { proof: { caveats: [] } },
  noPlan: { planned: false },
  midPlan: { stage: "planning" },
  newChecks: { renewal: { files: [], all: false } },
  fullContext: {
    model: { window: 100 },
    threads: { main: { tokens: 99, grown: true, messages: [], setbacks: 0 } },
  },
  itemToDo: { items: [{ text: "One", status: "todo" }] },
  question: { blocker: "Why?" },
  noSteps: { budget: { steps: 0 } },
  noTime: { budget: { time: 0 } },
  goBack: judged("roll-back"),
  startAfresh: judged("restart"),
  giveUp: judged("give-up"),
};
const foldWith = (names) => Object.assign({}, WORKING, ...names.map((name) => FACTS[name]));

test.for([
  ["afterChecks", "failing", "failed"],
  ["afterChecks", "passing", "passed"],
  ["afterChecks", "passing noSteps", "passed"],
  ["afterChecks", "passing question", "passed"],
  ["afterChecks", "passing newChecks", "changed"],
  ["afterChecks", "passing newChecks noTime", "spent"],
  ["afterChecks", "itemToDo", "nextItem"],
  ["afterChecks", "itemToDo noSteps", "spent"],
  ["afterChecks", "goBack", "worse"],
  ["afterChecks", "startAfresh", "worse"],
  ["afterChecks", "giveUp", "stalled"],
  ["afterChecks", "giveUp noSteps", "spent"],
  ["afterChecks", "question noSteps", "blocked"],
  ["afterPlan", "failing", "planned"],
  ["afterPlan", "midPlan", "unfinished"],
  ["afterPlan", "noPlan", "unfinished"],
  ["afterPlan", "fullContext", "unfinished"],
  ["afterPlan", "newChecks", "changed"],
  ["afterPlan", "noSteps", "spent"],
  ["afterProof", "proof noSteps", "proven"],
  ["afterProof", "proof itemToDo", "nextItem"],
  ["afterProof", "passing", "failed"],
  ["afterProof", "startAfresh", "worse"],
  ["afterCompaction", "failing", "ready"],
  ["afterCompaction", "noPlan", "needsPlan"],
  ["afterCompaction", "fullContext", "crowded"],
  ["afterCompaction", "fullContext noSteps", "spent"],
  ["afterCompaction", "midPlan fullContext", "crowded"],
  ["afterCompaction", "midPlan fullContext noSteps", "needsPlan"],
  ["afterRollback", "failing", "failed"],
  ["afterRollback", "passing", "passed"],
  ["afterRollback", "startAfresh", "stuck"],
  ["afterRollback", "startAfresh noSteps", "spent"],
  ["afterRollback", "giveUp", "stalled"],
  ["afterRollback", "newChecks noSteps", "changed"],
  ["afterItem", "failing", "started"],
  ["afterItem", "newChecks", "changed"],
  ["afterItem", "newChecks noTime", "spent"],
])("%s, with %s, is %s", ([rule, facts, result]) => {
  expect({ ...results }[rule](foldWith(facts.split(" ")))).toBe(result);
});

const RULES = {
  baseline: results.afterChecks,
  verify: results.afterChecks,
  plan: results.afterPlan,
  prove: results.afterProof,
  compact: results.afterCompaction,
  rollback: results.afterRollback,
  item: results.afterItem,
};

test("whatever is true, each result has a transition, only a proof ends well, and a spent budget starts no work", () => {
  const { working } = attemptMachine.states;
  const between = Object.keys(FACTS).filter((name) => name !== "midPlan");
  fc.assert(
    fc.property(fc.subarray(between), (names) => {
      for (const [state, rule] of Object.entries(RULES)) {
        const result = rule(foldWith(names));
        const [{ target }] = working.states[state].on[result] ?? working.on[result];
        if (!names.includes("proof")) expect(target[0].key).not.toBe("proven");
        if (names.includes("noSteps"))
          expect(["plan", "act", "compact", "restart"]).not.toContain(target[0].key);
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});
