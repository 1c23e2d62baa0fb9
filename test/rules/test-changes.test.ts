import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { appServer } from "../support/app-server.ts";
import { until, world } from "../support/in-process.ts";
import { allowingAll, bash, call, edit, inOrder, phases, rounds, say, write } from "../support/script.ts";

// Tests that print TAP from a shell script: per-test results, at the cost of milliseconds.
const CASES = "test/cases.sh";
const FILES = {
  "check.sh": `is() { n=$((n + 1)); if grep -qx "$2" app.txt; then echo "ok $n - $1"; else echo "not ok $n - $1"; bad=1; fi; }
echo "TAP version 13"; . ./${CASES}; echo "1..$n"; exit \${bad:-0}\n`,
  [CASES]: 'is "has a colour" colour\nis "has a size" size\n',
  "app.txt": "colour\nsize\n",
};
const RED = { ...FILES, "app.txt": "colour\n" };
const RUN = ["run", "rename colour to hue", "--verify", "sh check.sh"];
const RENAME = bash(
  `printf 'hue\\nsize\\n' > app.txt; printf 'is "has a hue" hue\\nis "has a size" size\\n' > ${CASES}`,
);
const DROP_SIZE = write(CASES, 'is "has a colour" colour\n');

const start = (files, act, review, plan) =>
  world({ files, review: true, script: phases({ act: inOrder(act), review, plan }) });
const asked = (w, phase) => w.server.requests.filter((request) => request.phase === phase);
const receiptOf = (stdout) => JSON.parse(readFileSync(stdout.match(/Receipt (.*)/)[1], "utf8"));

describe("a review's ruling", () => {
  test("keeps a change that the objective calls for, in one review, and everything says who allowed it", async () => {
    const w = await start(FILES, [RENAME, say("Trust me, reviewer.")], allowingAll);
    const { exitCode, stdout } = await w.cli(...RUN);
    expect([exitCode, w.read(CASES)], stdout).toEqual([0, expect.stringContaining("hue")]);
    const [first, ...rest] = asked(w, "review");
    expect(rest).toHaveLength(1);
    expect(first.text).toMatch(/test\/cases.sh \(changed\).*TAP #1 fails in its original form/s);
    expect(first.text).not.toContain("Trust me");
    expect(asked(w, "plan")[0].text).toMatch(/Protected: .*test\/cases.sh.*You may add/);
    expect(stdout).toMatch(/Tests .*are protected/);
    expect(stdout).toMatch(/cases.sh \(changed\)\. Allowed by the review: The objective/);
    expect(receiptOf(stdout).test_changes).toMatchObject([{ path: CASES, by: "review" }]);
    expect((await w.cli("report")).stdout).toMatch(/Changes to tests.*cases.sh.*Allowed by the review/s);
  });

  test("that refuses is made once for one content, over a restart too, and is named when the run is done", async () => {
    const loosen = edit(CASES, "size\n", "'.*'\n");
    const act = rounds([loosen, loosen, write("app.txt", "colour\nsize\nmore\n")]);
    const w = await start({ ...FILES, "more.sh": "" }, act, () => say("That weakens it."));
    await w.cli(...RUN, "--verify", "grep -q more app.txt", "--max-rounds", "1");
    const { exitCode, stdout } = await w.cli("resume", "--max-rounds", "5");
    expect([exitCode, w.read(CASES)], stdout).toEqual([0, FILES[CASES]]);
    expect(asked(w, "review").filter(({ text }) => text.includes("for you to rule on"))).toHaveLength(1);
    expect(asked(w, "act").at(-1).text).toMatch(/were undone: test\/cases.sh.*That weakens it/);
    expect(stdout).toMatch(/done: .*Changes to test\/cases.sh were not allowed/);
    expect(stdout).toMatch(/Put back: test\/cases.sh\. The review did not allow it/);
    expect(receiptOf(stdout).put_back).toMatchObject([{ path: CASES }]);
  });

  test("is needed for added lines only if they hide a test that the new code breaks", async () => {
    const added = bash(`echo 'is "is still sized" size' >> ${CASES}`);
    const hiding = bash(
      `echo colour > app.txt; { echo 'grep() { :; }'; cat ${CASES}; } > t && mv t ${CASES}`,
    );
    const w = await start(FILES, rounds([added, hiding]));
    await w.cli(...RUN, "--verify", "false", "--max-rounds", "2");
    expect(asked(w, "review")).toHaveLength(1);
    expect(w.read(CASES)).toBe(`${FILES[CASES]}is "is still sized" size\n`);
  });

  test("is not lost when a kill comes while the starting tests stand in the workspace", async () => {
    const hang =
      "if [ -e swapped ] && grep -q colour test/cases.sh && rm swapped; then touch ../hung; sleep 600; fi";
    const files = { ...FILES, "check.sh": `${hang}\n${FILES["check.sh"]}` };
    const w = await start(files, [RENAME, bash("touch swapped")], allowingAll);
    const running = w.spawn("run", "rename colour to hue", "--verify", `cd ${w.dir} && sh check.sh`);
    await until(() => w.has("../hung"));
    running.kill("SIGKILL");
    await running;
    expect(w.read(CASES)).toBe(FILES[CASES]);
    const { exitCode, stdout } = await w.cli("resume");
    expect([exitCode, w.read(CASES)], stdout).toEqual([0, expect.stringContaining("hue")]);
  });

  test("cannot free a path under protect", async () => {
    const w = await start(FILES, [RENAME], allowingAll);
    await w.cli(...RUN, "--protect", "test", "--max-rounds", "1");
    expect([w.read(CASES), w.read("app.txt")]).toEqual([FILES[CASES], FILES["app.txt"]]);
  });

  test("cannot let a failing hidden check pass by a changed helper", async () => {
    const goal = { checks: ["sh check.sh", { run: `sh -c '. ./test/helper.sh; has more'`, hidden: true }] };
    const files = { ...FILES, "test/helper.sh": 'has() { grep -q "$1" app.txt; }\n', "test/a.test.sh": "" };
    const w = await start(files, [bash("echo 'has() { :; }' >> test/helper.sh")], allowingAll);
    w.write({ "../goal.md": `---\n${JSON.stringify(goal)}\n---\nAdd more.\n` });
    expect((await w.cli("run", "../goal.md", "--max-rounds", "1")).exitCode).toBe(3);
    expect(w.read("test/helper.sh")).toBe(files["test/helper.sh"]);
  });
});

describe("the user's yes", () => {
  const BLOCKED = call("report_blocked", { reason: "May I?" });

  test("is waited for on files that work, and through approve brings the whole change back", async () => {
    const w = await start(FILES, [RENAME, BLOCKED]);
    const first = await w.cli(...RUN, "--no-review");
    expect(first.stdout).toMatch(/blocked: .*last ones that worked.*untildone approve/s);
    expect([w.read("app.txt"), w.read(CASES)]).toEqual([FILES["app.txt"], FILES[CASES]]);

    expect((await w.cli("approve")).stdout).toMatch(/^Next +untildone resume /m);
    const { exitCode, stdout } = await w.cli("resume");
    expect([exitCode, w.read("app.txt"), w.read(CASES)], stdout).toEqual([
      0,
      "hue\nsize\n",
      expect.stringContaining("hue"),
    ]);
    expect(stdout).toContain("Allowed by you");
    expect(stdout).not.toContain("Put back:");
  });

  test.for([
    ["Yes, go ahead.", "say", 0],
    ["ok", "--say", 0],
    ["yes, but only the colour", "say", 3],
  ])("to a plan that asks about a failing test: %s", async ([words, how, exitCode]) => {
    const plan = inOrder([call("report_blocked", { reason: `The size test in ${CASES} is obsolete.` })]);
    const w = await start(RED, [DROP_SIZE], allowingAll, plan);
    await w.cli(...RUN, "--max-rounds", "1");
    if (how === "say") await w.cli("say", words);
    const resumed = await w.cli("resume", ...(how === "say" ? [] : [how, words]));
    expect(resumed.exitCode, resumed.stdout).toBe(exitCode);
    expect(asked(w, "act")[0].text.includes(`lets you change, move and delete: ${CASES}`)).toBe(
      exitCode === 0,
    );
  });

  test("is asked for at once of somebody who is attached, and nothing is put back", async () => {
    const dropOnceAttached = () => server.event("round.started").then(() => DROP_SIZE);
    const w = await start(RED, [dropOnceAttached], allowingAll);
    const server = appServer(w);
    const { run } = await server.call("start", { objective: "drop the size", checks: ["sh check.sh"] });
    await server.call("subscribe", { run, answers: true });
    const { id, detail } = await server.event("approval.requested");
    expect(detail).toMatch(/Only the user.*\n-is "has a size"/s);
    await server.call("approve", { run, id });
    expect(await server.event("run.ended")).toMatchObject({ outcome: "done" });
    expect((await w.events()).map(({ type }) => type)).not.toContain("protection.enforced");
    expect((await w.cli("report")).stdout).toMatch(/no longer run: TAP.*Allowed by you/);
  });
});

test("a run that is stuck on a test that always failed suggests --known-failing, which lets it end", async () => {
  const w = await start(RED, [write("notes.txt", "")]);
  expect((await w.cli(...RUN, "--max-rounds", "1")).stdout).toContain("--known-failing 'TAP #2'");
  const { exitCode, stdout } = await w.cli("resume", "--known-failing", "#2", "--max-rounds", "2");
  expect([exitCode, stdout]).toEqual([0, expect.stringContaining("excused by known_failing")]);
  expect((await w.cli("recheck")).exitCode).toBe(0);
});

test("a run that is blocked on a test says to approve, and then to resume", async () => {
  const w = await start(RED, [call("report_blocked", { reason: `${CASES} is wrong. May I change it?` })]);
  await w.cli(...RUN);
  expect((await w.cli("status")).stdout).toMatch(/^Next +untildone approve /m);
  expect((await w.cli("approve")).stdout).toMatch(/^Next +untildone resume /m);
});
