import { expect, test } from "vitest";
import { migrateEvent } from "../../src/schema/events/migrate.ts";

const ours = (text) => ({ type: "message.added", from: "untildone", text });

test.for([
  [ours("You have no steps left. Call no more tools: reply now."), { kind: "last-step" }],
  [ours("The work is not done while a hook of the user's objects:\nNo."), { kind: "hook-objection" }],
  [{ ...ours("You have no steps left. Call no more tools"), from: "user" }, {}],
  [
    { type: "tool.finished", ok: false, text: "The call was interrupted. It may have" },
    { interrupted: true },
  ],
  [{ type: "tool.finished", ok: true, text: "The call was interrupted. It may have" }, {}],
  [
    { type: "run.ended", outcome: "paused", reason: "Paused for a moment, to go on in the" },
    { handover: true },
  ],
  [{ type: "run.ended", outcome: "paused", reason: "Paused on request." }, {}],
  [
    { type: "verify.finished", attempt: "Round 1 changed a.js.", judgement: { doubt: 1 } },
    { attempt: undefined, dead_end: "Round 1 changed a.js.", judgement: { doubt: 1, stall: 1 } },
  ],
])("what version 1 said only in words becomes a field: %j", ([event, added]) => {
  expect(migrateEvent({ v: 1, ...event })).toEqual({ v: 2, ...event, ...added });
  expect(migrateEvent({ v: 2, ...event })).toEqual({ v: 2, ...event });
});
