import { expect, test } from "vitest";
import { needs } from "../../support/programs.ts";
import { acting, bash, call, say } from "../../support/script.ts";
import { reach, squares } from "../../support/squares.ts";
import { IDLE, openTerminal } from "../../support/terminal.ts";
import { world } from "../../support/world.ts";

const HOLD = bash("until test -e go; do sleep 0.1; done");
const PLAN = call("update_plan", {
  steps: [
    { text: "Mend the small squares", status: "done" },
    { text: "修好大的平方", status: "doing" },
  ],
});

test("a goal knows the conversation, shows its panel, is steered and edited, outlives the terminal, and is found again", async (context) => {
  needs(context, "tmux");
  const w = await world({
    files: squares({ right: 1 }),
    script: acting([say("Noted."), reach(6), say("Six."), PLAN, HOLD, HOLD, HOLD, reach(10)]),
    env: { VISUAL: "sed -i s/all.tests/every\\ test/" },
  });
  const terminal = await openTerminal(w);
  await terminal.send("never use Math.pow");
  await terminal.sees("◆ Noted.");
  await terminal.sees(IDLE);
  await terminal.send('/goal make all tests pass --verify "node --test" --max-steps 50');
  const screen = await terminal.sees(/○ bash until[\s\S]*▸ 修好大的平方/);
  expect(screen).toMatch(/^── act · round 2 · make all tests pass ─+$/m);
  expect(screen).toMatch(/^ {2}Tests +━{14}╌{10} 6\/10 {2}▁█ {2}▲5$/m);
  expect(screen).toMatch(/^ {2}Budget .*\/8h · \d+\/50 steps$/m);
  expect(await terminal.everything()).toMatch(/^Check +node --test$.*^Budget +8h, 50 steps$/ms);
  expect(w.server.requests.find(({ phase }) => phase === "plan").text).toContain("never use Math.pow");

  await terminal.press("Escape");
  await terminal.sees(/^── paused/m);
  await terminal.send("/goal edit");
  await terminal.sees("You edited the goal: make every test pass");
  await terminal.send("/goal resume");
  await terminal.sees(/New baseline[\s\S]*○ bash until/);
  await terminal.send("mind the big ones");
  await terminal.sees(/^› mind the big ones/m);
  await terminal.press("C-d");
  await terminal.sees(/goes on: make every test pass\nReturn to it by typing untildone/);
  expect((await w.status()).status).toBe("running");

  await terminal.send("clear");
  await terminal.start();
  await terminal.sees(/^── act · round \d · make every test pass/m);
  w.write({ go: "" });
  await terminal.sees(/^done: Every check passed[\s\S]*^Next +\/report/m);
  expect(w.server.requests.at(-1).text).toContain("mind the big ones");
  await terminal.send("/diff");
  await terminal.sees("+exports.square = (n) => (n <= 10");
});
