import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { createActor, toPromise } from "xstate";
import { arrowsOf, PAGE, redrawn } from "../../scripts/state-diagram.ts";
import { Outage } from "../../src/agent/worker.ts";
import { attemptMachine } from "../../src/machine/attempt.ts";
import { conversationMachine } from "../../src/machine/conversation.ts";
import { actorsOf, runToEnd } from "../../src/machine/phase.ts";
import { proofMachine } from "../../src/machine/proof.ts";
import { reviewMachine } from "../../src/machine/review.ts";
import { runMachine } from "../../src/machine/run.ts";
import { subagentMachine } from "../../src/machine/subagent.ts";
import { EMPTY_STATE } from "../../src/schema/fold/state.ts";
import { OutOfTime, Paused } from "../../src/util/interruptions.ts";

const ERRORS = {
  PAUSE: new Paused(),
  OUT_OF_TIME: new OutOfTime(),
  OUTAGE: new Outage(),
  FAILURE: new Error(),
};
const IN_PLAN = { stage: "planning" };
const IN_ROUND = { stage: "acting" };
const AFTER_ROUND = { stage: "verifying" };
const WAITING = { waiting: { until: "", reason: "" } };

/** Each story is the phases that run, each with its result, and then the final state. It may start from a fold. */
const STORIES = {
  attempt: [
    ["baseline:failed compact:split split"],
    ["verify:needsRuling review:ruled verify:halfApplied rollback:blocked blocked", AFTER_ROUND],
    ["verify:passed review:changed baseline:failed compact:ready act:PAUSE interrupted", AFTER_ROUND],
    ["verify:needsReview review:failed compact:ready act:finished verify:blocked blocked", AFTER_ROUND],
    ["verify:needsReview review:worse rollback:passed review:spent rollback:spent exhausted", AFTER_ROUND],
    ["baseline:needsReview review:OUTAGE wait:over review:needsReview review:passed prove:proven proven"],
    ["baseline:passed review:passed prove:proven proven"],
    [
      "baseline:failed compact:needsPlan plan:planned act:finished verify:passed review:passed prove:proven proven",
    ],
    ["act:finished verify:failed compact:ready act:finished verify:blocked blocked", IN_ROUND],
    ["plan:unfinished compact:crowded compact:needsPlan plan:changed baseline:blocked blocked", IN_PLAN],
    ["verify:passed review:passed prove:failed compact:spent rollback:spent exhausted", AFTER_ROUND],
    ["verify:worse rollback:failed compact:ready act:PAUSE interrupted", AFTER_ROUND],
    ["baseline:worse rollback:stuck restart:cleared plan:FAILURE interrupted"],
    [
      "baseline:passed review:passed prove:worse rollback:passed review:passed prove:stalled rollback:stalled stalled",
    ],
    ["baseline:nextItem item:started compact:needsPlan plan:nextItem item:changed baseline:blocked blocked"],
    ["baseline:changed baseline:spent rollback:changed baseline:spent rollback:spent exhausted"],
    ["act:OUTAGE wait:over act:OUTAGE wait:over act:finished verify:blocked blocked", IN_ROUND],
    ["plan:unfinished compact:OUTAGE wait:over compact:blocked blocked", IN_PLAN],
    ["wait:over act:PAUSE interrupted", { ...WAITING, ...IN_ROUND }],
    ["act:OUT_OF_TIME outOfTime:finished verify:passed review:passed prove:proven proven", IN_ROUND],
    ["plan:OUTAGE wait:OUT_OF_TIME outOfTime:spent rollback:spent exhausted", IN_PLAN],
  ],
  run: [
    ["prepare:prepared baseline:passed review:passed prove:proven close:unchanged done"],
    ["prepare:prepared baseline:passed review:passed prove:proven close:changed baseline:blocked blocked"],
    ["prepare:prepared baseline:failed compact:split race:decided merge:proven baseline:blocked blocked"],
    ["prepare:racing race:decided merge:exhausted exhausted"],
    ["prepare:racing race:decided merge:blocked blocked"],
    ["prepare:racing race:decided merge:stalled stalled"],
    ["prepare:racing race:PAUSE paused"],
    ["prepare:OUT_OF_TIME baseline:spent rollback:spent exhausted"],
    ["prepare:prepared baseline:blocked blocked"],
    ["prepare:prepared baseline:stalled rollback:stalled stalled"],
    ["prepare:PAUSE paused"],
    ["prepare:prepared act:OUTAGE wait:PAUSE paused", IN_ROUND],
    ["prepare:FAILURE failed"],
    ["prepare:prepared baseline:FAILURE failed"],
    ["prepare:prepared baseline:unheardOf failed"],
  ],
  proof: [
    ["hooks:objected over"],
    [
      "hooks:accepted snapshot:taken check:copyInDoubt tryCopy:tried check:settled compare:stands record:recorded over",
    ],
    ["hooks:accepted snapshot:changed verify:failed over"],
    ["hooks:accepted snapshot:changed verify:passed check:settled compare:stands record:recorded over"],
    ["hooks:accepted snapshot:taken check:settled compare:stands record:recorded over"],
    [
      "hooks:accepted snapshot:taken check:testsFailed check:testsFailed checkInPlace:checked compare:stands record:recorded over",
    ],
    [
      `hooks:accepted snapshot:taken ${"check:knownFlakyFailed ".repeat(4)}checkInPlace:checked compare:stands record:recorded over`,
    ],
    [
      `hooks:accepted ${"snapshot:taken check:testsFailed check:settled compare:moved ".repeat(2)}record:recorded over`,
    ],
  ],
  conversation: [
    ["act:crowded compact:compacted act:replied hooks:objected act:replied hooks:accepted replied"],
    ["compact:OUTAGE wait:over compact:compacted replied", { compaction: "due" }],
    ["act:OUTAGE wait:over act:budget exhausted"],
    ["act:OUT_OF_TIME outOfTime:spent exhausted"],
    ["act:looping stalled"],
  ],
  review: [
    ["inspect:crowded compact:compacted inspect:replied replied"],
    ["inspect:step-limit step-limit"],
    ["inspect:budget budget"],
  ],
  subagent: [
    ["act:crowded compact:compacted act:replied hooks:objected act:replied hooks:accepted answered"],
    ["act:spent spent"],
    ["act:lastStep askToAnswer:asked act:outOfSteps outOfSteps"],
    ["act:empty empty"],
    ["act:looping looping"],
  ],
};

/** The machine with phases that give the story's results in turn, and note that they ran. */
function scripted(machine, story, facts = {}) {
  const results = story.split(" ").map((step) => step.split(":")[1]);
  const fold = { state: { ...EMPTY_STATE, ...facts } };
  const ran = [];
  const phase = (name) => async () => {
    const result = results.shift() ?? "FAILURE";
    ran.push(`${name}:${result}`);
    if (name === "wait") fold.state.waiting = null;
    if (result in ERRORS) throw ERRORS[result];
    return result;
  };
  const provided = (one) => {
    const { attempt, ...phases } = one.implementations.actors;
    const actors = actorsOf(Object.fromEntries(Object.keys(phases).map((name) => [name, phase(name)])));
    return one.provide({ actors: { ...actors, ...(attempt && { attempt: provided(attempt) }) } });
  };
  return { machine: provided(machine), fold, ran };
}

const nameOf = (from, event, to) => `${from.id} ${event} ${to.id}`;

async function play(declared, story, facts) {
  const { machine, fold, ran } = scripted(declared, story, facts);
  const taken = [];
  const inspect = ({ type, _transitions }) => {
    if (type !== "@xstate.microstep") return;
    for (const { source, eventType, target = [] } of _transitions)
      taken.push(...target.map((to) => nameOf(source, eventType ?? "", to)));
  };
  const actor = createActor(machine, { input: fold, inspect }).start();
  const output = await toPromise(actor);
  return { told: [...ran, actor.getSnapshot().value].join(" "), taken, output };
}

describe.for([attemptMachine, runMachine, proofMachine, conversationMachine, subagentMachine, reviewMachine])(
  "the $id machine",
  (machine) => {
    test.for(STORIES[machine.id])("goes %s", async ([story, facts]) => {
      expect((await play(machine, story, facts)).told).toBe(story);
    });

    test("has no transition that its stories leave out", async () => {
      const plays = await Promise.all(STORIES[machine.id].map((story) => play(machine, ...story)));
      const taken = new Set(plays.flatMap(({ taken }) => taken));
      // A choice is made before an inspector is told anything, so the stories' first phases show those.
      const arrows = arrowsOf(machine.root).filter(({ event }) => event !== "");
      const names = arrows.map(({ from, event, to }) => nameOf(from, event, to));
      expect(names.filter((name) => !taken.has(name))).toEqual([]);
    });
  },
);

test("a run's end carries the error that paused it or made it fail", async () => {
  const endOf = async (story) => (await play(runMachine, story)).output;
  expect(await endOf("prepare:prepared baseline:PAUSE")).toEqual({ outcome: "paused", error: ERRORS.PAUSE });
  expect((await endOf("prepare:prepared baseline:FAILURE")).error).toBe(ERRORS.FAILURE);
  expect((await endOf("prepare:prepared baseline:odd")).error.message).toBe(
    'No state takes the result "odd".',
  );
});

test.for([
  [proofMachine, "hooks:PAUSE", ERRORS.PAUSE],
  [conversationMachine, "act:FAILURE", ERRORS.FAILURE],
  [subagentMachine, "act:OUTAGE", ERRORS.OUTAGE],
])("a smaller machine throws what it has no state for (%#)", async ([declared, story, error]) => {
  const { machine, fold } = scripted(declared, story);
  await expect(runToEnd(machine, fold)).rejects.toBe(error);
});

test("the diagrams in the docs are the machines' own; npm run diagram redraws them", () => {
  const page = readFileSync(PAGE, "utf8");
  expect(page).toBe(redrawn(page));
});
