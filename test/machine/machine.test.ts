import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { getShortestPaths } from "xstate/graph";
import { PAGE, redrawn } from "../../scripts/state-diagram.ts";
import { Outage } from "../../src/agent/worker.ts";
import { machine } from "../../src/machine/machine.ts";
import { EMPTY_STATE } from "../../src/schema/fold/state.ts";
import { Paused } from "../../src/util/interruptions.ts";

const verdict = (passed, tree = "b") => ({ tree, passed, results: [], ledger: "" });
const working = {
  ...EMPTY_STATE,
  goal: { source: "file", checks: [{}] },
  renewal: null,
  planned: true,
  latest: verdict(false),
};
const withProgress = (progress) => ({ progress: { ...working.progress, ...progress } });

/** What an effect may leave in the journal's fold, by the state that it should lead to. */
const FACTS = {
  act: {},
  plan: { planned: false },
  verify: { stage: "verifying" },
  prepare: { renewal: { files: [], all: false } },
  prove: { latest: verdict(true) },
  compact: {
    model: { window: 100 },
    threads: { main: { tokens: 99, grown: true, messages: [], fixedTokens: 0 } },
  },
  rollback: withProgress({
    remedy: "roll-back",
    best: { tree: "a", verdict: verdict(false, "a") },
    peak: [],
  }),
  restart: withProgress({ remedy: "restart" }),
  item: { items: [{ text: "One", status: "todo" }] },
  waiting: { waiting: { until: "", reason: "" } },
  done: { proof: { caveats: [] } },
  blocked: { blocker: "Why?" },
  exhausted: { budget: { steps: 0 } },
  stalled: withProgress({ remedy: "give-up" }),
};

function pathsThrough(folds) {
  return getShortestPaths(machine, {
    input: working,
    serializeState: ({ value }) => String(value),
    serializeEvent: (event) => JSON.stringify(event) + event.error?.constructor.name,
    events: ({ value }) => [
      ...folds.map((output) => ({ type: `xstate.done.actor.0.goal.${value}`, output })),
      ...[new Outage(), new Paused(), new Error()].map((error) => ({
        type: `xstate.error.actor.0.goal.${value}`,
        error,
      })),
    ],
  });
}
const reached = (folds) => pathsThrough(folds).map(({ state }) => state.value);

test("every state can be reached", () => {
  const lasting = Object.keys(machine.states).filter((name) => name !== "decide");
  expect(reached(Object.values(FACTS).map((facts) => ({ ...working, ...facts }))).sort()).toEqual(
    lasting.sort(),
  );
});

test.for(Object.entries(FACTS))("its own facts lead to %s", ([state, facts]) => {
  expect(reached([{ ...working, ...facts }])).toContain(state);
});

test("whatever else is true, there is no done without a proof, and no new work on a spent budget", () => {
  const { done, ...others } = FACTS;
  const mixes = fc.subarray(Object.values(others)).map((facts) => Object.assign({}, working, ...facts));
  fc.assert(
    fc.property(mixes, (fold) => {
      expect(reached([fold])).not.toContain("done");
      expect(
        reached([{ ...fold, ...FACTS.exhausted }]).filter((state) =>
          ["plan", "act", "compact"].includes(state),
        ),
      ).toEqual([]);
    }),
    { seed: 1, numRuns: 60 },
  );
});

test("the diagram in the docs is the machine's own; npm run diagram redraws it", () => {
  const page = readFileSync(PAGE, "utf8");
  expect(page).toBe(redrawn(page));
});
