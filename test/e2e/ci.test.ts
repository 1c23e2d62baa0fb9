import { chmodSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { execa, execaSync } from "execa";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { CLI, parseEvents, ROOT } from "../support/command.ts";
import { commitAll, git, writeFiles } from "../support/files.ts";
import { acting, bash, edit, say, write } from "../support/script.ts";
import { FIX, RUN_TINY, TINY, until, world } from "../support/world.ts";

const [, workflow] = /```yaml\n(.*?)```/s.exec(readFileSync(join(ROOT, "docs/ci.md"), "utf8"));
const { steps } = parse(workflow).jobs.pursue;

const HOLD = bash("touch held; sleep 600");
const LIST = "one\ntwo\nthree\nfour\nfive\n";

/** A world whose project is a clone, which `nextJob` replaces as a CI system would, keeping only the cached state. */
async function ciWorld(files, script) {
  const w = await world({ files: {}, git: false, script });
  const [origin, state] = [join(w.home, "origin"), w.env.UNTILDONE_HOME];
  writeFiles(origin, { ".gitignore": "node_modules\nheld\n", ...files });
  commitAll(origin);
  mkdirSync(state);
  function nextJob(pushed = {}) {
    writeFiles(origin, pushed);
    git(origin, "add", "--all");
    git(origin, "commit", "--quiet", "--allow-empty", "--message=Meanwhile");
    const cache = execaSync("tar", ["-c", "state"], { cwd: w.home, encoding: "buffer" }).stdout;
    for (const folder of [state, w.dir]) rmSync(folder, { recursive: true });
    git(w.home, "clone", "--quiet", "--depth=1", `file://${origin}`, w.dir);
    w.write({ "node_modules/left-pad/index.js": "" });
    execaSync("tar", ["-x"], { cwd: w.home, input: cache });
  }
  nextJob();
  return { ...w, origin, nextJob };
}

test("the workflow in the docs pursues a goal over three nights, and keeps what was pushed between them", async () => {
  // Enough files for the first snapshot to borrow the checkout's objects.
  const many = Object.fromEntries(Array.from({ length: 220 }, (_, n) => [`lib/${n}.txt`, `${n}\n`]));
  const goal = { ".github/goal.md": "---\nchecks: [sh check.sh]\n---\nMake the answer right.\n" };
  const w = await ciWorld(
    { ...TINY, ...many, ...goal, "list.txt": LIST, "both.txt": "old\n", "news.txt": "0\n" },
    acting([
      bash("sed -i.bak s/one/ONE/ list.txt; rm *.bak lib/7.txt; echo run > both.txt; echo new > new.txt"),
      HOLD,
      HOLD,
      FIX,
    ]),
  );
  const bin = join(w.home, "bin");
  writeFiles(bin, {
    untildone: `#!/bin/sh\necho $PPID > "$RUNNER_TEMP/parent"\nexec "${process.execPath}" "${CLI}" "$@"\n`,
  });
  chmodSync(join(bin, "untildone"), 0o755);
  const summary = join(w.home, "summary.md");
  const env = { ...w.env, PATH: `${bin}:${w.env.PATH}`, RUNNER_TEMP: w.home, GITHUB_STEP_SUMMARY: summary };
  const step = (name) => {
    const { run } = steps.find((step) => step.name === name);
    const options = {
      cwd: w.dir,
      env: { ...env, WORK_FOR: "100s", GITHUB_SHA: "origin/main" },
      extendEnv: false,
    };
    return execa("bash", ["-e", "-c", run], options);
  };
  async function nightThatRunsOut() {
    const pursuing = step("Pursue");
    await until(() => w.has("held"));
    // What `timeout` does when its time is up, without the wait.
    process.kill(Number(readFileSync(join(w.home, "parent"), "utf8")), "SIGALRM");
    return (await pursuing).stdout;
  }

  expect(await nightThatRunsOut()).toContain("paused: Paused by SIGTERM");
  const pushed = { "list.txt": LIST.replace("five", "FIVE"), "both.txt": "pushed\n", "news.txt": "1\n" };
  w.nextJob(pushed);
  expect(await nightThatRunsOut()).toMatch(/fresh checkout[\s\S]*left out of: both.txt\./);
  w.nextJob({ "news.txt": "2\n" });
  const { stdout } = await step("Pursue");
  expect(stdout).toContain("done: Every check passed");
  expect(stdout).not.toMatch(/left out|changed during the run/);

  await step("Report");
  expect(readFileSync(summary, "utf8")).toMatch(/^# Done: Make the answer right/);
  git(w.origin, "apply", join(w.home, "work.patch"));
  const delivered = ["answer.txt", "list.txt", "both.txt", "news.txt", "new.txt"].map((path) =>
    readFileSync(join(w.origin, path), "utf8"),
  );
  expect(delivered).toEqual(["42\n", "ONE\ntwo\nthree\nfour\nFIVE\n", "pushed\n", "2\n", "new\n"]);
  expect(git(w.origin, "ls-files", "--deleted")).toBe("lib/7.txt");

  const asked = w.server.requests.length;
  w.nextJob();
  expect((await w.cli("resume")).exitCode).toBe(0);
  expect(w.server.requests).toHaveLength(asked);
});

test("after a killed job, a pushed check is kept, and the next commit holds the work whose commit was lost", async () => {
  const w = await ciWorld(
    { ...TINY, "list.txt": LIST },
    acting([edit("list.txt", "one", "ONE"), say("A start."), HOLD, write("answer.txt", "43\n")]),
  );
  const killed = w.cli(...RUN_TINY, "--commit");
  await until(() => w.has("held"));
  killed.kill("SIGKILL");
  await killed;

  const check = TINY["check.sh"].replaceAll("42", "43");
  w.nextJob({ "check.sh": check });
  const events = parseEvents((await w.cli("resume", "--json")).stdout);
  expect(events.at(-1).outcome).toBe("done");
  expect(w.read("check.sh")).toBe(check);
  expect(w.server.requests.at(-1).text).toContain("moved to a fresh checkout");
  expect(git(w.dir, "status", "--short")).toBe("");
  expect(git(w.dir, "diff", "--name-only", "origin/main")).toBe("answer.txt\nlist.txt");

  // In the same checkout, the user means it.
  git(w.dir, "reset", "--hard", "origin/main");
  git(w.dir, "clean", "-fdx");
  await w.cli("resume", "--max-steps", "1");
  expect(w.read("list.txt")).toBe(LIST);
});
