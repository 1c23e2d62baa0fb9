import { expect, test } from "vitest";
import { endingOf } from "../../src/run/ending.ts";
import { NO_CHARGE } from "../../src/schema/events/charge.ts";
import { EMPTY_STATE, fold } from "../../src/schema/fold/state.ts";

const said = (from, text) => ({ type: "message.added", thread: "main", from, text });
const reply = { type: "reply.received", thread: "main", text: "Done.", calls: [], ...NO_CHARGE };
const reasonAfter = (...events) => endingOf(events.reduce(fold, EMPTY_STATE), { outcome: "done" }).reason;

test("a run that is done says so if the user's last words came too late for the model", () => {
  expect(reasonAfter(reply, said("user", "use tabs"))).toContain('read what you said: "use tabs"');
  expect(reasonAfter(said("user", "use tabs"), reply, said("untildone", "A notice."))).not.toContain(
    "you said",
  );
});
