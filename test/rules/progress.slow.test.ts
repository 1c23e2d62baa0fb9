import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { FIX, RUN_TINY, TINY, until, world } from "../support/in-process.ts";
import { acting, bash, call, edit, inOrder, phases, rounds, say, write } from "../support/script.ts";

/** Ten tests, of which the first `right` pass. In TAP from `sh`, a run of them costs milliseconds. */
const scored = (right = 0) => ({
  "right.txt": `${right} right\n`,
  "check.sh": `read right rest < right.txt
    echo "TAP version 13"
    for n in 1 2 3 4 5 6 7 8 9 10; do
      [ $n -le $right ] || printf "not "
      echo "ok $n - case $n"
    done
    echo 1..10
    [ $right = 10 ]\n`,
});
const reach = (right, mark = "") => write("right.txt", `${right} right${mark}\n`);

const ofType = async (w, type) => (await w.events()).filter((event) => event.type === type);
const remedies = async (w) =>
  (await ofType(w, "verify.finished")).flatMap(({ judgement }) => judgement.remedy ?? []);
const steps = (...rights) => rounds(rights.map((right, index) => reach(right, index)));

describe("the best is kept", () => {
  test("a model that reaches 8 of 10 and then wrecks the code leaves 8 of 10", async () => {
    const w = await world({ files: scored(), script: acting(steps(8, 1)) });
    const { exitCode, stdout } = await w.cli(...RUN_TINY, "--max-rounds", "2");
    expect([exitCode, stdout]).toEqual([
      3,
      expect.stringMatching(/exhausted: .*after round 1.*--to last\n.*8 of 10 tests pass/),
    ]);
    expect(w.read("right.txt")).toContain("8 right");
    await w.cli("restore", "--to", "last");
    expect(w.read("right.txt")).toContain("1 right");
    await w.cli("restore", "--to", "best");
    expect(w.read("right.txt")).toContain("8 right");
  });

  test("after three worse rounds it goes back, and tells the model what broke", async () => {
    const w = await world({
      files: scored(),
      script: acting([...steps(8, 3, 2, 1), bash("cat right.txt"), reach(10)]),
    });
    expect((await w.cli(...RUN_TINY)).exitCode).toBe(0);
    expect(w.server.requests.at(-1).text).toMatch(
      /as they were after round 1.*It broke TAP #4, TAP #5, TAP #6 and 2 more[\s\S]*8 right/,
    );
  });

  test("a rollback leaves alone what the user changed, before a pause and during it", async () => {
    const w = await world({ files: scored(), script: acting([...steps(8), reach(1), { hang: true }]) });
    const running = w.cli(...RUN_TINY);
    await until(() => w.server.requests.length === 5);
    // The change must be clearly apart in time from any command of ours.
    await sleep(400);
    w.write({ "before.txt": "mine\n" });
    await sleep(400);
    running.kill("SIGINT");
    await running;
    w.write({ "during.txt": "mine\n" });
    expect((await w.cli("resume", "--max-rounds", "2")).exitCode).toBe(3);
    expect(["right.txt", "before.txt", "during.txt"].map(w.read)).toEqual(["8 right0\n", "mine\n", "mine\n"]);
  });

  test.for([
    ["a refactor that dips for two rounds", [6, 3, 2, 7, 10]],
    ["a slow and steady model", [1, 1, 1, 2, 2, 2, 10]],
  ])("%s is never stopped or sent back", async ([, path]) => {
    const w = await world({ files: scored(), script: acting(steps(...path)) });
    expect((await w.cli(...RUN_TINY)).exitCode).toBe(0);
    expect(await remedies(w)).toEqual([]);
  });

  test("diagnostics are a score, but not those of a compiler that met a syntax error", async () => {
    const wrongTypes = (count) => "a.ts(1,1): error TS2322: Wrong type.\n".repeat(count);
    const outputs = [wrongTypes(2), wrongTypes(5), "a.ts(1,1): error TS1005: ';' expected.\n"];
    const w = await world({
      files: { "errors.txt": wrongTypes(9) },
      script: acting(rounds(outputs.map((output) => write("errors.txt", output)))),
    });
    const { stdout } = await w.cli(
      "run",
      "fix the types",
      "--verify",
      "! grep . errors.txt",
      "--max-rounds",
      "3",
    );
    expect(stdout).toMatch(/exhausted.*\n.*2 diagnostics/);
  });

  test("what a check rewrites is not taken for the user's", async () => {
    const formatting = 'if grep -q " " answer.txt; then echo 42 | tee deps.lock > answer.txt; fi\n';
    const w = await world({
      files: { ...TINY, "deps.lock": "", "check.sh": formatting + TINY["check.sh"] },
      script: acting([write("answer.txt", "4 2\n")]),
    });
    expect((await w.cli(...RUN_TINY)).exitCode).toBe(0);
    expect(await ofType(w, "changes.adopted")).toEqual([]);
  });
});

describe("dead ends", () => {
  const endless = (...answers) => {
    let next = 0;
    return () => answers[next++ % answers.length];
  };

  test.for([
    ["the same failing call", endless(bash("cat missing.txt")), /same bash calls/],
    [
      "two edits that undo each other",
      endless(edit("answer.txt", "41", "43"), edit("answer.txt", "43", "41")),
      /undo each other/,
    ],
  ])("%s is noticed within ten steps, and stalled within sixty", async ([, loop, notice]) => {
    const w = await world({ script: phases({ act: loop }) });
    expect((await w.cli(...RUN_TINY)).exitCode).toBe(4);
    expect(w.server.requests[11].text).toMatch(notice);
    expect(await w.status()).toMatchObject({ status: "stalled" });
    expect(w.server.requests.length).toBeLessThanOrEqual(60);
  });

  test("a loop is still noticed across a restart", async () => {
    const again = bash("cat missing.txt");
    const w = await world({
      script: acting([again, again, again, again, { hang: true }, again, again, FIX]),
    });
    const running = w.spawn(...RUN_TINY);
    await until(() => w.server.requests.length === 6);
    running.kill("SIGKILL");
    await running;
    await w.cli("resume");
    expect((await ofType(w, "act.finished"))[0].end).toBe("looping");
  });

  test("polling a job whose output changes is no loop", async () => {
    const poll = bash("echo . >> .git/ticks; wc -l < .git/ticks; exit 1");
    const w = await world({ script: acting([...Array(10).fill(poll), FIX]) });
    expect((await w.cli(...RUN_TINY)).exitCode).toBe(0);
    expect((await w.status()).spent.rounds).toBe(1);
  });

  test("activity that never improves the checks climbs the ladder to stalled", async () => {
    const busy = rounds(Array.from({ length: 40 }, (_, index) => write("notes.txt", `attempt ${index % 2}`)));
    const w = await world({ files: scored(1), script: acting(busy) });
    expect((await w.cli(...RUN_TINY)).exitCode).toBe(4);
    expect(await remedies(w)).toEqual(["nudge", "replan", "restart", "give-up"]);
    const [, again, afresh] = w.server.requests.filter(({ phase }) => phase === "plan");
    expect(again.last).toMatch(/did not work\n- Round \d+ changed notes.txt/);
    expect(afresh.messages.every(({ role }) => role === "user")).toBe(true);
  });

  test("the stronger model gets its turn before the run gives up", async () => {
    const fixing = inOrder([FIX]);
    const w = await world({
      script: phases({
        act: (request) => (request.body.model === "stronger" ? fixing(request) : say("Done.")),
      }),
    });
    expect((await w.cli(...RUN_TINY, "--escalate-model", "stronger")).exitCode).toBe(0);
    expect(await remedies(w)).toEqual(["nudge", "replan", "restart", "escalate"]);
  });

  test("a blocked step is parked while the others go on, and its question ends the run", async () => {
    const plan = (other) =>
      call("update_plan", {
        steps: [
          { text: "Pick a number", status: "blocked", question: "Which number?" },
          { text: "Tidy", status: other },
        ],
      });
    const w = await world({
      script: acting([plan("todo"), say("Parked."), write("tidy.txt", "x"), plan("done")]),
    });
    const { exitCode, stdout } = await w.cli(...RUN_TINY);
    expect([exitCode, w.has("tidy.txt"), stdout]).toEqual([
      4,
      true,
      expect.stringMatching(/blocked: .*Which number\?/),
    ]);
  });

  test("the checks are not run again after a round that only read", async () => {
    const w = await world({ script: acting(rounds([call("read_file", { path: "answer.txt" }), FIX])) });
    await w.cli(...RUN_TINY);
    expect((await ofType(w, "verify.finished")).map(({ ran }) => ran)).toEqual([false, true]);
  });
});

describe("a metric goal", () => {
  const files = {
    "app.txt": `keep ${"x".repeat(95)}`,
    "GOAL.md":
      "---\nchecks:\n  - grep -q keep app.txt\n  - { name: size, run: wc -c < app.txt, metric: { at_most: 20 } }\n---\nShrink it.\n",
  };
  const sized = (size, word = "keep") => write("app.txt", word.padEnd(size, "x"));

  test("keeps a round only if the number improves and the other checks still pass", async () => {
    const w = await world({
      files,
      script: acting(rounds([sized(120), sized(60), sized(10, "gone"), sized(70), sized(20)])),
    });
    const { exitCode, stdout } = await w.cli("run", "GOAL.md");
    expect([exitCode, stdout]).toEqual([0, expect.stringContaining("size: 100, and must be at most 20")]);
    expect((await ofType(w, "rollback.finished")).map(({ to }) => to)).toEqual([0, 2, 2]);
  });
});

describe("a list of work", () => {
  const names = Array.from({ length: 10 }, (_, index) => `file${index + 1}`);
  const list = (items) =>
    `# To do\n\n- [x] An old one\n${items.map((name) => `- [ ] Create ${name}`).join("\n")}\n`;

  /** Does each item as asked, but for those named. */
  function worker({ impossible = [], unchecked = [], breaking = [] }) {
    return ({ phase, messages, text, last }) => {
      const name = [...text.matchAll(/do this one alone\nCreate (\w+)/g)].at(-1)[1];
      if (messages.at(-1).role === "tool") return say("Ready.");
      if (phase === "plan")
        return unchecked.includes(name)
          ? say("1. Do it")
          : call("propose_checks", {
              checks: [`sh test-${name}.sh`],
              files: [{ path: `test-${name}.sh`, content: `test -f ${name}` }],
            });
      if (impossible.includes(name))
        return {
          calls: [
            ...bash("touch half-done").calls,
            { name: "report_blocked", args: { reason: `What goes in ${name}?` } },
          ],
        };
      if (breaking.includes(name))
        return bash(last.includes("FAILS: sh test-file1.sh") ? "touch file1" : `touch ${name}; rm file1`);
      return write(name, "x");
    };
  }

  test("ten items with one impossible end with nine proven and one question, which a resume takes up", async () => {
    const quirks = { impossible: ["file4"] };
    const w = await world({
      files: { "TODO.md": list(names) },
      script: (request) => worker(quirks)(request),
    });
    const { exitCode, stdout } = await w.cli("run", "TODO.md");
    expect([exitCode, stdout]).toEqual([
      4,
      expect.stringMatching(/blocked: 9 of 10 items proven.\n.*Create file4.*What goes in file4\?/),
    ]);
    expect(names.filter((name) => !w.has(name))).toEqual(["file4"]);
    expect([w.has("half-done"), w.has("test-file4.sh")]).toEqual([false, false]);
    expect(w.read(".untildone/PROGRESS.md").match(/- \[x\] Create/g)).toHaveLength(10 - 1);
    expect(Math.max(...w.server.requests.map(({ messages }) => messages.length))).toBeLessThan(10);

    await w.cli(.../untildone (restore .*)/.exec(stdout.split("blocked: ")[1])[1].split(" "));
    expect(w.has("half-done")).toBe(true);
    await w.cli("restore", "--to", "10");

    quirks.impossible = [];
    await w.cli("say", "Just an x.");
    expect((await w.cli("resume")).exitCode).toBe(0);
    expect(w.server.requests.at(-1).text).toMatch(/Just an x\..*What goes in file4\?/s);
    expect((await w.cli("recheck")).exitCode).toBe(0);
  });

  test("an item must keep the earlier ones passing", async () => {
    const w = await world({
      files: { "TODO.md": list(names.slice(0, 2)) },
      script: worker({ breaking: ["file2"] }),
    });
    expect((await w.cli("run", "TODO.md")).exitCode).toBe(0);
    expect((await ofType(w, "verify.finished")).map(({ passed }) => passed)).toEqual([true, false, true]);
  });

  test("a check of the whole list has to pass only at its end", async () => {
    const w = await world({ files: { "TODO.md": list(names.slice(0, 2)) }, script: worker({}) });
    expect((await w.cli("run", "TODO.md", "--verify", "test -f file1 -a -f file2")).exitCode).toBe(0);
    expect((await w.status()).spent.rounds).toBe(2);
  });

  test("an item with no check is done but unverified, and the run ends blocked", async () => {
    const w = await world({
      files: { "TODO.md": list(names.slice(0, 2)) },
      script: worker({ unchecked: ["file1"] }),
    });
    const { exitCode, stdout } = await w.cli("run", "TODO.md");
    expect([exitCode, w.has("file1"), stdout]).toEqual([
      4,
      true,
      expect.stringContaining("unverified: Create file1"),
    ]);
  });
});
