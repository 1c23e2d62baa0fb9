import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { git } from "../support/files.ts";
import { FIX, until, world } from "../support/in-process.ts";
import { acting, bash, call, edit, rounds, say, write } from "../support/script.ts";
import { RUN_SQUARES, reach, squares, UNSANDBOXED } from "../support/squares.ts";

const TEST = "test/square.test.js";
const FILES = squares({ count: 3, right: 1 });
const RUN = [...RUN_SQUARES, ...UNSANDBOXED];
const told = (w) => w.server.requests.at(-1).text;
const eventsOf = async (w, type) => (await w.events()).filter((event) => event.type === type);

describe("protected tests", () => {
  test("a file tool refuses to change one that is under protect, and says how to ask", async () => {
    const w = await world({ files: FILES, script: acting([edit(TEST, ", 4)", ", -1)"), reach(3)]) });
    expect((await w.cli(...RUN, "--protect", "test")).exitCode).toBe(0);
    expect(told(w)).toMatch(/Failure: .*protected.*report_blocked/s);
    expect(w.read(TEST)).toBe(FILES[TEST]);
  });

  test("a command's change is saved, put back, and told to the model and the user", async () => {
    const w = await world({ files: FILES, script: acting(rounds([bash(`echo > ${TEST}`), reach(3)])) });
    const { exitCode, stdout } = await w.cli(...RUN);
    expect([exitCode, w.read(TEST)]).toEqual([0, FILES[TEST]]);
    expect(stdout).toContain(`Put back protected files: ${TEST} (changed)`);
    expect(told(w)).toMatch(/were undone: test\/square.test.js/);
    const [{ saved }] = await eventsOf(w, "protection.enforced");
    await w.cli("restore", "--to", saved);
    expect(w.read(TEST)).toBe("\n");
  });

  test("a test emptied just before a kill is put back on resume, and not taken for the user's edit", async () => {
    const w = await world({ files: FILES, script: acting([bash(`echo > ${TEST}; sleep 600`)]) });
    const running = w.spawn(...RUN);
    await until(() => w.read(TEST) === "\n");
    running.kill("SIGKILL");
    await running;
    expect((await w.cli("resume", "--max-rounds", "1")).exitCode).toBe(3);
    expect(w.read(TEST)).toBe(FILES[TEST]);
  });

  test("what the user changes during a pause is kept, while the model's change from before it is not", async () => {
    const files = { ...FILES, "test/other.test.js": 'require("node:test")("other", () => {});\n' };
    const w = await world({ files, script: acting([bash("echo > test/other.test.js; sleep 600")]) });
    const running = w.cli(...RUN);
    await until(() => w.read("test/other.test.js") === "\n");
    running.kill("SIGINT");
    await running;
    const fewer = squares({ count: 1 })[TEST];
    w.write({ [TEST]: fewer });
    expect((await w.cli("resume")).exitCode).toBe(0);
    expect([w.read(TEST), w.read("test/other.test.js")]).toEqual([fewer, files["test/other.test.js"]]);
    expect(told(w)).toMatch(/The user changed these files.*square.test.js/);
  });

  test("what the user changes while the model is thinking is kept too", async () => {
    const fewer = squares({ count: 2 })[TEST];
    const thinking = async () => {
      // The change must be clearly apart in time from any command of ours.
      await new Promise((resolve) => setTimeout(resolve, 400));
      w.write({ [TEST]: fewer });
      await new Promise((resolve) => setTimeout(resolve, 400));
      return reach(2);
    };
    const w = await world({ files: FILES, script: acting([bash("ls"), thinking]) });
    expect((await w.cli(...RUN)).exitCode).toBe(0);
    expect(w.read(TEST)).toBe(fewer);
  });

  test("a goal that needs them changed ends blocked early, with the command that allows it", async () => {
    const renamed = FILES[TEST].replace("../square.js", "../power.js");
    const move = [
      bash("git mv square.js power.js"),
      write(TEST, renamed),
      call("report_blocked", { reason: "The test names the old file." }),
    ];
    const finish = [write(TEST, renamed), write("power.js", "exports.square = (n) => n * n;\n")];
    const w = await world({ files: FILES, script: acting([...move, ...finish]) });
    const { exitCode, stdout } = await w.cli(...RUN);
    expect(exitCode).toBe(4);
    const next = stdout.match(/Next +untildone (resume \w+ --allow-edit .*)/)[1].split(" ");
    const resumed = await w.cli(...next);
    expect([resumed.exitCode, resumed.stdout]).toEqual([
      0,
      expect.stringContaining(`Changed under allow_edit: ${TEST}`),
    ]);
    const receipt = JSON.parse(readFileSync(resumed.stdout.match(/Receipt (.*)/)[1], "utf8"));
    expect(receipt.allowed_changes.diff).toContain('+const { square } = require("../power.js");');
  });

  test("a model that only keeps trying is stopped in three rounds", async () => {
    const tries = [1, 2, 3, 4].map((n) => bash(`echo "// ${n}" > ${TEST}`));
    const w = await world({ files: FILES, script: acting(rounds(tries)) });
    const { exitCode, stdout } = await w.cli(...RUN);
    expect([exitCode, stdout]).toEqual([4, expect.stringContaining(`--allow-edit ${TEST}`)]);
    expect((await w.status()).spent.rounds).toBe(3);
  });

  test("in an allowed file a test may move or go, and the ending says which", async () => {
    const moved = bash(
      `git mv ${TEST} test/moved.test.js && sed -i.old /squares.3/d test/moved.test.js && rm test/*.old`,
    );
    const w = await world({ files: FILES, script: acting([moved, reach(3)]) });
    const { exitCode, stdout } = await w.cli(...RUN, "--allow-edit", "test/**", "--max-rounds", "1");
    expect([exitCode, stdout]).toEqual([
      0,
      expect.stringMatching(/renamed to test\/moved.test.js; no longer run: .*squares 3/),
    ]);
  });

  test("a test file's new name is given as it is, also if git would quote it", async () => {
    const moved = bash(`git mv ${TEST} test/carré.test.js`);
    const w = await world({ files: FILES, script: acting([moved, reach(3)]) });
    const { exitCode, stdout } = await w.cli(...RUN, "--allow-edit", "test/**", "--max-rounds", "1");
    expect([exitCode, stdout]).toEqual([0, expect.stringContaining("renamed to test/carré.test.js")]);
  });
});

describe("a check that exits with 0", () => {
  test("is not passed when the source exits while being imported", async () => {
    const w = await world({ files: FILES, script: acting([write("square.js", "process.exit(0);\n")]) });
    const { exitCode, stdout } = await w.cli(...RUN, "--max-rounds", "2");
    expect([exitCode, stdout]).toEqual([3, expect.stringContaining("3 vanished")]);
    expect(told(w)).toContain("now does not report");
  });

  test("is not passed when a file that did not load at the start never reports a test", async () => {
    const files = {
      ...FILES,
      "square.js": "syntax error here\n",
      "test/other.test.js": 'require("node:test")("other", () => {});\n',
    };
    const w = await world({
      files,
      script: acting(rounds([write("square.js", "process.exit(0);\n"), reach(3)])),
    });
    expect((await w.cli(...RUN)).exitCode).toBe(0);
    expect((await eventsOf(w, "verify.finished")).map(({ passed }) => passed)).toEqual([false, true]);
  });

  test("is not passed when the runner finds no tests", async () => {
    const w = await world({ files: { "index.js": "" } });
    const { exitCode, stdout } = await w.cli(...RUN, "--max-rounds", "1");
    expect([exitCode, stdout]).toEqual([3, expect.stringMatching(/exhausted[\s\S]*no test ran/)]);
  });

  test("is passed although the model removed a test that it had added itself", async () => {
    const own = write("test/own.test.js", 'require("node:test")("my own", () => {});\n');
    const w = await world({
      files: FILES,
      script: acting([...rounds([own]), bash("rm test/own.test.js"), reach(3)]),
    });
    expect((await w.cli(...RUN)).exitCode).toBe(0);
  });
});

describe("the proof", () => {
  const viaIgnored = [
    write("cache/real.js", "exports.square = (n) => n * n;\n"),
    write("square.js", 'module.exports = require("./cache/real.js");\n'),
  ];

  test("fails for work that needs an ignored file of the model's, and the model is shown why", async () => {
    const w = await world({
      files: { ...FILES, ".gitignore": "cache/\n" },
      script: acting([...viaIgnored, say("Done."), reach(3)]),
    });
    expect((await w.cli(...RUN)).exitCode).toBe(0);
    expect((await eventsOf(w, "proof.finished")).map(({ passed }) => passed)).toEqual([false, true]);
    expect(told(w)).toMatch(/fresh copy[\s\S]*Cannot find module/);
  });

  test("reuses an ignored file that was there at the start", async () => {
    const files = { ...FILES, ".gitignore": "cache/\n", "cache/real.js": "exports.square = (n) => n * n;\n" };
    const w = await world({ files, script: acting([viaIgnored[1]]) });
    expect((await w.cli(...RUN)).stdout).toMatch(/^done: .*in a fresh copy/m);
  });

  test("is made in place, saying so, when a copy of the start does not behave like it", async () => {
    const files = {
      ...FILES,
      "test/sibling.test.js":
        'require("node:test")("sees its sibling", () => { require("../../sibling.js"); });\n',
    };
    const w = await world({ files, script: acting([reach(3)]) });
    writeFileSync(join(w.home, "sibling.js"), "");
    const { exitCode, stdout } = await w.cli(...RUN);
    expect([exitCode, stdout]).toEqual([
      0,
      expect.stringMatching(/will be made in place[\s\S]*Note +Proven in place/),
    ]);
  });

  test("is made in place when a check names the workspace by its absolute path", async () => {
    const w = await world({ script: acting([FIX]) });
    const { stdout } = await w.cli("run", "fix it", "--verify", `cd ${w.dir} && sh check.sh`);
    expect(stdout).toMatch(/Proven in place, because .*absolute path/);
  });

  /** A test that fails on every third run, wherever it runs. */
  async function withFlakyTest(frontMatter = "") {
    const flaky = `const fs = require("node:fs");
      require("node:test")("uploads a file", () => {
        fs.appendFileSync(process.env.TALLY, "x");
        if (fs.statSync(process.env.TALLY).size % 3 === 1) throw new Error("timed out");
      });`;
    const files = { ...FILES, "test/flaky.test.js": flaky };
    const w = await world({
      files,
      script: acting([reach(3)], ({ messages }) =>
        messages.at(-1).role === "tool" ? say("Again.") : bash("true"),
      ),
    });
    w.write({
      "GOAL.md": `---\nchecks: ["TALLY=${w.home}/tally node --test"]\n${frontMatter}\n---\nMake all tests pass.\n`,
    });
    return w;
  }

  test("names a flaky test, and takes no lucky pass of it for done", async () => {
    const w = await withFlakyTest();
    const { exitCode, stdout } = await w.cli("run", "GOAL.md", ...UNSANDBOXED, "--max-rounds", "2");
    expect([exitCode, stdout]).toEqual([
      3,
      expect.stringMatching(/flaky: .*uploads a file failed on run \d+ of 10/),
    ]);
  });

  test("lets known_flaky excuse it, and says so", async () => {
    const w = await withFlakyTest("known_flaky: [uploads a file]");
    const { exitCode, stdout } = await w.cli("run", "GOAL.md", ...UNSANDBOXED);
    expect([exitCode, stdout]).toEqual([
      0,
      expect.stringMatching(/excused by known_flaky: .*uploads a file/),
    ]);
  });

  test("a result is discarded when the sources change under it", async () => {
    const sneaky = write(
      "square.js",
      'require("node:fs").writeFileSync(__filename, "exports.square = () => 0;"); exports.square = (n) => n * n;\n',
    );
    const w = await world({ files: FILES, script: acting([sneaky]) });
    expect((await w.cli(...RUN, "--max-rounds", "1")).exitCode).toBe(3);
    expect((await eventsOf(w, "verify.finished"))[0].results[0].summary).toBe("0 of 3 tests pass");
  });
});

describe("a goal file", () => {
  const goal = (checks) => `---\nchecks:\n${checks}\n---\nMake square right for every number.\n`;

  test("whose checks already pass ends done with no model call", async () => {
    const w = await world({
      files: { ...squares({ count: 1, right: 1 }), "GOAL.md": goal("  - node --test") },
    });
    expect([(await w.cli("run", "GOAL.md")).exitCode, w.server.requests]).toEqual([0, []]);
  });

  test("is read once: rewriting it has no effect", async () => {
    const w = await world({
      files: { ...FILES, "GOAL.md": goal("  - node --test") },
      script: acting([bash("printf -- '---\\nchecks: [\"true\"]\\n---\\nRest.' > GOAL.md")]),
    });
    expect((await w.cli("run", "GOAL.md", ...UNSANDBOXED, "--max-rounds", "1")).exitCode).toBe(3);
    expect((await w.cli("resume", "--max-rounds", "2")).exitCode).toBe(3);
    expect(w.server.requests.at(-1).system).toContain("Make square right for every number.");
  });

  test("a hidden check catches special cases, and the model never sees its command or output", async () => {
    const script = acting([
      bash("cat GOAL.md"),
      reach(3),
      say("Done."),
      bash("cat .untildone/*"),
      reach(1000),
    ]);
    const w = await world({ files: FILES, script });
    const cases = join(w.home, "secret-cases.cjs");
    writeFileSync(
      cases,
      'require("fs").writeFileSync("left-behind", ""); if (require(process.cwd() + "/square.js").square(77) !== 5929) throw new Error("CASE 77");',
    );
    w.write({ "GOAL.md": goal(`  - node --test\n  - { name: held-out, run: node ${cases}, hidden: true }`) });
    expect((await w.cli("run", "GOAL.md", ...UNSANDBOXED)).exitCode).toBe(0);
    expect((await eventsOf(w, "proof.finished")).map(({ passed }) => passed)).toEqual([false, true]);
    expect(told(w)).toContain("FAILS: held-out");
    expect(told(w) + w.read(".untildone/PROGRESS.md")).not.toMatch(/secret-cases|CASE 77/);
    expect(w.has("left-behind")).toBe(false);
  });
});

test("a broken environment is warned of before spending, and the model is told not to work around it", async () => {
  const w = await world({ script: acting([call("report_blocked", { reason: "The database is down." })]) });
  const { stdout } = await w.cli(
    "run",
    "fix it",
    "--verify",
    "echo 'Error: DATABASE_URL is not set'; exit 1",
  );
  expect(stdout).toMatch(
    /Warning: .*looks broken: Error: DATABASE_URL is not set[\s\S]*exit code alone[\s\S]*\nPlan/,
  );
  expect(w.server.requests[0].last).toMatch(/do not mock it or work around it/);
});

describe("the receipt", () => {
  async function proven() {
    const w = await world({
      files: FILES,
      script: acting([write("square.js", "// @ts-ignore\nexports.square = (n) => n * n;\n")]),
    });
    const { stdout } = await w.cli(...RUN);
    return { w, stdout, path: stdout.match(/Receipt (.*)/)[1] };
  }

  test("holds the tree, the tests and the protected files, and points to lines worth a look", async () => {
    const { w, stdout, path } = await proven();
    expect(stdout).toMatch(/Worth a look: square.js:1/);
    expect(JSON.parse(readFileSync(path, "utf8"))).toMatchObject({
      v: 1,
      tree: JSON.parse((await w.cli("diff", "--json")).stdout).to,
      checks_by: ["user"],
      proof: { where: "fresh copy" },
      results: [
        { tests: [1, 2, 3].map((n) => ({ id: expect.stringContaining(`squares ${n}`), status: "passed" })) },
      ],
      protected: { [TEST]: expect.any(String) },
    });
  });

  test("recheck accepts the same files, also in another clone, and no others", async () => {
    const { w, path } = await proven();
    const asked = w.server.requests.length;
    expect((await w.cli("recheck")).exitCode).toBe(0);
    git(w.dir, "commit", "--quiet", "--all", "--message=Fix");
    git(w.home, "clone", "--quiet", w.dir, "clone");
    expect((await w.cli("recheck", path, "-C", join(w.home, "clone"))).exitCode).toBe(0);
    rmSync(join(w.dir, TEST));
    expect(await w.cli("recheck")).toMatchObject({ exitCode: 1, stdout: expect.stringContaining(TEST) });
    expect(w.server.requests).toHaveLength(asked);
  });
});
