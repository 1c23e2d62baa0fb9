import { expect, test } from "vitest";
import { endingOf } from "../../../src/run/ending.ts";
import { migrateEvent } from "../../../src/schema/events/migrate.ts";
import { EMPTY_STATE, fold } from "../../../src/schema/fold/state.ts";
import { nextInChat } from "../../../src/surfaces/chat/next.ts";

const spent = { ...EMPTY_STATE, id: "abc", budget: { steps: 4 }, spent: { ...EMPTY_STATE.spent, steps: 4 } };
const ended = endingOf(spent, { outcome: "exhausted" });

test("a chat offers an ending's flags, however its command is worded", () => {
  expect(nextInChat(fold(spent, { ...ended, next: "other words" }))).toBe("/goal budget --max-steps 8");
});

test("an ending that was stored with no such field has its flags too", () => {
  const stored = migrateEvent({ ...ended, v: 1, resume_flags: undefined });
  expect(nextInChat(fold(spent, stored))).toBe("/goal budget --max-steps 8");
});
