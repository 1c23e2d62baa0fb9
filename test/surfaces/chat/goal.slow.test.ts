import { expect, test, vi } from "vitest";
import { chatWorld } from "../../support/chat.ts";
import { acting, bash, call, say, write } from "../../support/script.ts";
import { FIX, TINY, until } from "../../support/world.ts";

vi.mock("../../../src/run/supervisor/roles.ts", async (original) => {
  const [roles, { CLI }] = await Promise.all([original(), import("../../support/command.ts")]);
  return { ...roles, startRole: (role, order) => roles.startRole(role, order, CLI) };
});

const GOAL = '/goal make the answer right --verify "sh check.sh"';
const hold = (name) => bash(`touch ${name}; until test -e ${name}.go; do sleep 0.05; done`);

test("a goal knows the conversation, outlives its chat, is steered from the next, and is told of", async () => {
  const w = await chatWorld({ script: acting([say("Noted."), hold("a"), FIX]) });
  const first = await w.open();
  await first.finish("never use tabs");
  await first.type(`${GOAL} --max-time 1h`);
  expect(first.events("run.started")[1]).toMatchObject({ supervised: true, budget: { time: 3600 } });
  await until(() => w.has("a"));
  expect(w.server.requests.at(-1).text).toMatch(/User: never use tabs\s+You: Noted/);
  expect(await first.type("/goal")).toMatch(/make the answer right\nStatus +running/);
  expect(await first.type("/plan")).toContain("Mend the code");
  expect(await first.type("/goal do another thing")).toContain("A goal is being pursued");
  expect((await first.chat.close()).map(({ text }) => text).join()).toMatch(/goes on.*typing untildone/);

  const c = await w.open();
  expect([c.chat.isWorking, c.chat.goal.id]).toEqual([true, first.events("run.started")[1].run]);
  await c.type("it is 42");
  await c.type("/compact");
  w.write({ "a.go": "" });
  await c.chat.settled();
  expect(c.events("run.ended")).toMatchObject([{ outcome: "done" }]);
  expect(c.events("context.replaced")).toHaveLength(1);
  expect(w.server.requests.at(-1).text).toMatch(/never use tabs[\s\S]*it is 42/);
  expect(await c.type("/diff")).toContain("+42");
  expect(await c.type("/report")).toMatch(/^# .*done/i);
  expect(await c.type("/goal resume")).toContain("The goal is met");

  const morning = await w.open();
  expect(morning.told()).toMatch(/is done: make the answer right.*\/report/);
  await c.finish("what happened?");
  expect(w.server.requests.at(-1).text).toMatch(/It is done[\s\S]*what happened/);

  await c.finish("also add a changelog");
  expect(c.chat.goal).toMatchObject({ id: morning.chat.goal.id, ending: { outcome: "done" } });
  expect(c.chat.goal.goal.objective).toBe("make the answer right\n\nalso add a changelog");
});

test("a goal is interrupted, paused, given a budget and a mode, asks for approval, and is cleared", async () => {
  const w = await chatWorld({ script: acting([hold("a"), hold("b"), write("c", ""), hold("d")]) });
  const c = await w.open();
  await c.type(GOAL);
  await until(() => w.has("a"));
  await c.chat.interrupt();
  await c.type("try b instead");
  await until(() => w.has("b"));
  expect(w.server.requests.at(-1).text).toContain("try b instead");

  await c.type("/goal pause");
  expect([c.chat.isWorking, (await w.status()).status]).toEqual([false, "paused"]);
  expect((await w.open()).told()).toMatch(/is paused.*\/goal resume/);
  expect(await c.type("/goal budget time 2h steps 4")).toMatch(/2h.*4 steps/);
  await c.type("/mode ask");
  await c.type("/goal resume");
  const { id } = await c.event("approval.requested");
  await c.chat.answer({ id, answer: "approved", scope: "once" });
  await c.chat.settled();
  expect([w.has("c"), c.chat.goal.ending.outcome]).toEqual([true, "exhausted"]);
  expect(await c.type("/goal")).toMatch(/Next +\/goal budget --max-steps 8/);

  await c.type("/goal budget --max-steps 8");
  await c.event("approval.requested", 1);
  await c.type("/goal clear");
  expect([c.chat.goal, c.chat.isWorking]).toEqual([undefined, false]);
  expect((await w.open()).told()).toBe("");
  expect((await w.cli("resume")).stderr).toContain("was cleared");
});

test("an edit is recorded and takes a new baseline, and a mistaken one is kept and stops nothing", async () => {
  const files = { ...TINY, "other.sh": "grep -q 43 answer.txt\n" };
  const w = await chatWorld({ files, script: acting([hold("a"), hold("b"), write("answer.txt", "43\n")]) });
  const edits = [
    (text) => text.replace("checks:", "chekcs:").replace("sh check.sh", "sh other.sh"),
    (text) => text.replace("chekcs:", "checks:"),
    (text) => text,
  ];
  w.settings({ notify: "cat >> ../notified" });
  const c = await w.open({ edit: async (text) => edits.shift()(text) });
  await c.type(GOAL);
  await until(() => w.has("a"));
  expect(await c.type("/goal edit")).toMatch(/chekcs.*checks[\s\S]*text is kept/);
  expect(c.events("run.ended")).toEqual([]);
  const { work } = c.chat.activeGoal;
  await c.type("/goal edit");
  await until(() => w.has("b"));
  // So an editor's prompt stays open, and `attach` stays attached.
  expect(c.chat.activeGoal.work).toBe(work);
  expect(await c.type("/goal edit")).toBe("The goal is as it was.");
  await c.finish("/goal edit make the answer 43");

  expect(c.chat.goal.ending.outcome).toBe("done");
  expect(c.events("goal.edited").map(({ goal }) => [goal.objective, goal.checks[0].run])).toEqual([
    ["make the answer right", "sh other.sh"],
    ["make the answer 43", "sh other.sh"],
  ]);
  const baselines = c.events("baseline.finished").map(({ results }) => results.map(({ name }) => name));
  expect(baselines).toEqual([["sh check.sh"], ["sh other.sh"], ["sh other.sh"]]);
  expect(w.server.requests.at(-1).system).toContain("make the answer 43");

  // The pauses in which it took the edits are no news.
  const { transcript } = c.outputs.findLast(({ view }) => view).view;
  expect(transcript.filter(({ kind }) => kind === "ending")).toMatchObject([{ outcome: "done" }]);
  await until(() => w.has("../notified") && w.read("../notified").includes('"outcome":"done"'));
  expect(w.read("../notified")).not.toContain('"outcome":"paused"');
});

test("a goal that cannot start says why, and plain text answers one that is blocked, though another chat began it", async () => {
  const w = await chatWorld({ script: acting([call("report_blocked", { reason: "Which number?" }), FIX]) });
  const c = await w.open();
  expect(await c.type("/goal missing.md")).toContain("missing.md");
  expect(await c.type("/goal mend it --verify no-such-program")).toContain("no-such-program");
  expect(c.chat.goal).toBeUndefined();
  const other = await w.open();
  await other.finish(GOAL);
  await other.chat.close();
  expect(await c.type("/goal")).toMatch(/Which number[\s\S]*Next +your answer/);
  await c.finish("forty-two");
  const endings = c.outputs
    .findLast(({ view }) => view)
    .view.transcript.flatMap(({ outcome }) => outcome ?? []);
  expect(endings).toEqual(["blocked", "done"]);
  expect(w.server.requests.at(-1).text).toContain("forty-two");
});

test("/undo takes back a whole goal and clears it, so that the next words start no work on it", async () => {
  const w = await chatWorld({ script: acting([FIX]) });
  const c = await w.open();
  await c.finish('/goal make the answer right --verify "sh check.sh"');
  expect(await c.type("/undo")).toContain("Undid the goal");
  expect([w.read("answer.txt"), c.chat.goal]).toEqual(["41\n", undefined]);
  await c.finish("what now");
  expect(c.events("goal.extended")).toEqual([]);
  expect(w.server.requests.at(-1).text).toContain("The user has undone");
});

test("the output of a !COMMAND still reaches the model after a goal that could not start", async () => {
  const w = await chatWorld();
  const c = await w.open({ hasShell: true });
  await c.type("!cat answer.txt");
  expect(await c.type("/goal mend it --verify no-such-program")).toContain("no-such-program");
  await c.finish("what was that?");
  expect(w.server.requests[0].text).toContain("$ cat answer.txt\n41");
});
