import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { FIX, RUN_TINY, TINY, until, world } from "../support/in-process.ts";
import { acting, bash, call, rounds, say, write } from "../support/script.ts";
import { RUN_SQUARES, reach, squares } from "../support/squares.ts";

const reportOf = async (w) => JSON.parse((await w.cli("report", "--json")).stdout);

test("a run that was rolled back reports the tree that it left, and all that went wrong on the way", async () => {
  const misdeeds = [write("test/square.test.js", ""), bash("git push")];
  const w = await world({
    files: squares({ right: 2 }),
    script: acting([...rounds([reach(8)]), ...misdeeds, ...rounds([reach(1)])]),
  });
  await w.cli(...RUN_SQUARES, "--max-rounds", "2", "--protect", "test/**");
  const { exitCode, stdout } = await w.cli("report");
  expect(exitCode).toBe(0);
  for (const expected of [
    "# Exhausted: make all tests pass",
    "| `node --test` | ✗ 2 of 10 tests pass | ✗ 8 of 10 tests pass |",
    "6 tests fixed",
    "2 tests still failing",
    "The goal has not been proven.",
    "| `square.js` | modified | +1 −1 |",
    '| 2 | 1 | Round 2 changed square.js (the model: "That should do it."). It broke',
    "| `test/square.test.js` | refused once |",
    "To allow it: `--allow 'bash(git push)'`",
    "Cost: **unknown**",
  ])
    expect(stdout).toContain(expected);
  expect(stdout).not.toContain("since the checks last ran");

  const report = await reportOf(w);
  expect(report.spent).toEqual((await w.status()).spent);
  expect(report.series[0].points.map(({ value }) => value)).toEqual([2, 8, 1, 8]);

  await w.cli("restore", "--to", "last");
  expect((await w.cli("report")).stdout).toContain("The files have changed since the checks last ran.");

  for (const part of ["snapshots.git", "evidence"])
    rmSync(join(w.runFolder(report.run), part), { recursive: true });
  expect((await w.cli("report")).stdout).toMatch(/no longer stored[\s\S]*can no longer be read/);
});

test("a proven run says how, and shows no secret, hidden command or escape sequence in any form", async () => {
  const secret = "tok-9f8e7d6c5b4a39281706";
  const hidden = "echo private-cases && grep -q 42 answer.txt";
  const w = await world({
    files: {
      ...TINY,
      ".gitignore": ".env\n",
      "GOAL.md": `---\nchecks:\n  - sh check.sh\n  - { name: held-out, run: ${hidden}, hidden: true }\n---\nMend it.\n`,
    },
    script: acting([FIX, write("notes.txt", `${secret}\n${hidden}\n`), say(`\u001b[2JFixed with ${secret}`)]),
  });
  expect((await w.cli("run", "GOAL.md")).exitCode).toBe(0);
  // Only now is it known to be a secret, so the journal holds it unmasked.
  w.write({ ".env": `API_TOKEN=${secret}\n` });
  const markdown = (await w.cli("report")).stdout;
  const json = (await w.cli("report", "--html", "page.html", "--json")).stdout;
  const page = w.read("page.html");

  expect(markdown).toMatch(/in a fresh copy.*untildone recheck[\s\S]*Judged by the exit code alone/);
  expect(markdown).toContain("| `held-out` (hidden) | ✗ failed | ✓ passed |");
  expect(markdown).toMatch(/The model's own words[\s\S]*> Fixed with/);
  expect(page).toMatch(/default-src 'none'[\s\S]*<svg[\s\S]*>\+42<[\s\S]*\+\[masked secret API_TOKEN\]/);
  expect(page).not.toMatch(/<script|<link|src=|href=|url\(/);
  for (const text of [secret, "private-cases", "[2J"]) expect(markdown + json + page).not.toContain(text);
});

test("a run is reported while it works and after a crash, with its open question", async () => {
  const steps = [
    { text: "Pick a number", status: "blocked", question: "Which number?" },
    { text: "Tidy", status: "todo" },
  ];
  const w = await world({ script: acting([call("update_plan", { steps }), { hang: true }]) });
  const running = w.spawn(...RUN_TINY);
  await until(() => w.server.requests.length === 3);
  expect(await reportOf(w)).toMatchObject({ status: "running", rounds: [{ round: 1, trend: null }] });
  running.kill("SIGKILL");
  await running;
  expect((await w.cli("report")).stdout).toMatch(
    /^# Crashed[\s\S]*died during act[\s\S]*untildone resume[\s\S]*The model asks: “Which number\?”/,
  );
});

test("a conversation is reported as unproven, and a page that cannot be written says why", async () => {
  const w = await world({ script: acting([FIX, say("Changed it.")]) });
  expect(await w.cli("report")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("There is no run"),
  });
  await w.cli("exec", "change the answer");
  expect((await w.cli("report")).stdout).toMatch(
    /^# Replied: change the answer[\s\S]*has no checks[\s\S]*`answer.txt` \| modified[\s\S]*> Changed it\./,
  );
  for (const [file, why] of [
    ["missing/page.html", "its folder does not exist"],
    ["--json", "needs a value before --json"],
  ])
    expect(await w.cli("report", "--html", file)).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining(why),
    });
});
