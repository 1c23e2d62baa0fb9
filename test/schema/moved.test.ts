import { expect, test } from "vitest";
import { EMPTY_STATE, fold } from "../../src/schema/fold/state.ts";

const snapshot = (why) => ({ type: "snapshot.taken", tree: why, why });

test("a moved run that stops before its new worktree is set up still sets it up", () => {
  const stopped = [snapshot("start"), { type: "run.moved" }, snapshot("end")].reduce(fold, EMPTY_STATE);
  expect(stopped).toMatchObject({ hasMoved: true, left: null });
  const later = [snapshot("resume"), snapshot("end")].reduce(fold, stopped);
  expect(later).toMatchObject({ hasMoved: false, left: { tree: "end" } });
});
