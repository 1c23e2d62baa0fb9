import { readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { batchWorld, endOf, filesOn, job } from "../support/batch.ts";
import { parseEvents } from "../support/command.ts";
import { git, writeFiles } from "../support/files.ts";
import { call, write } from "../support/script.ts";
import { isAlive, until } from "../support/world.ts";

vi.setConfig({ testTimeout: 300_000 });

test("each job ends as a branch with its evidence, and a failure stops only those that need it", async () => {
  const w = await batchWorld({
    jobs: [],
    interfere: ({ name, request }) =>
      name === "stuck" && !request.text.includes("It is 7")
        ? call("report_blocked", { reason: "Which number?" })
        : undefined,
  });
  const remote = w.bare("remote.git");
  w.save([
    job("both", { needs: ["left", "right"] }),
    job("left"),
    job("right"),
    job("far", { repo: `file://${remote}`, ref: "main", model: "other" }),
    job("stuck"),
    job("after", { needs: "stuck" }),
  ]);
  w.write({ "mine.txt": "uncommitted\n" });
  const head = git(w.dir, "rev-parse", "HEAD");

  const first = await w.batch("--jobs", "2", "--json");
  const { statuses, job: jobs } = endOf(first);
  expect(statuses).toEqual({
    both: "done",
    left: "done",
    right: "done",
    far: "done",
    stuck: "blocked",
    after: "skipped",
  });
  expect(first.exitCode).toBe(4);
  const running = new Set();
  const atOnce = parseEvents(first.stdout).map(({ name, status }) => {
    if (name) running[status === "running" ? "add" : "delete"](name);
    return running.size;
  });
  expect(Math.max(...atOnce)).toBe(2);
  expect(filesOn(w.dir, "untildone/both")).toEqual(["both-1.txt", "check.sh", "left-1.txt", "right-1.txt"]);
  expect(filesOn(remote, "untildone/far")).toEqual(["check.sh", "far-1.txt"]);
  expect(w.server.requests.find(({ text }) => text.includes("<far>")).body.model).toBe("other");
  expect(git(remote, "show", "untildone/far~:.untildone/report.md")).toMatch(
    new RegExp(
      `git merge untildone/far\\b.*${jobs.far.run}|${jobs.far.run}.*git merge untildone/far\\b`,
      "s",
    ),
  );
  expect([git(w.dir, "rev-parse", "HEAD"), git(w.dir, "status", "--short")]).toEqual([head, "?? mine.txt"]);
  expect(readdirSync(join(w.env.UNTILDONE_HOME, "worktrees"))).toEqual([jobs.stuck.run]);

  git(w.home, "clone", "--quiet", "--branch", "untildone/far", remote, "review");
  writeFiles(w.home, { "receipt.json": git(remote, "show", "untildone/far~:.untildone/receipt.json") });
  expect((await w.cli("-C", "../review", "recheck", "../receipt.json")).exitCode).toBe(0);

  const asked = w.server.requests.length;
  const unanswered = await w.batch();
  expect(unanswered.stdout).toMatch(
    /6 jobs, 4 already done.*stuck: The model says: Which number\?.*say --run/s,
  );
  expect(w.server.requests).toHaveLength(asked);

  rmSync(join(w.env.UNTILDONE_HOME, "worktrees", jobs.stuck.run), { recursive: true });
  expect((await w.cli("say", "--run", jobs.stuck.run, "It is 7")).stderr).toContain("Your answer is kept");
  expect((await w.batch()).exitCode).toBe(0);
  expect(filesOn(w.dir, "untildone/after")).toEqual(["after-1.txt", "check.sh", "stuck-1.txt"]);

  const collect = async () => JSON.parse((await w.cli("gc", "--older-than", "0", "--json")).stdout).folders;
  const clones = join(w.env.UNTILDONE_HOME, "clones");
  const clone = join(clones, readdirSync(clones)[0], "remote");
  utimesSync(join(clone, ".git"), 0, 0);
  expect(await collect()).toEqual([clone]);
  rmSync(join(w.home, "batch.yaml"));
  expect(await collect()).toEqual([expect.stringContaining("batches")]);
});

test("after a kill or a pause the same command goes on, and repeats nothing that finished", async () => {
  let hangsAt = 2;
  const w = await batchWorld({
    jobs: [job("quick"), job("long", { rounds: 3 }), job("last", { needs: "long" })],
    interfere: ({ name, round }) => (name === "long" && round === hangsAt ? { hang: true } : undefined),
  });
  const killed = w.batch("--jobs", "1");
  await until(() => w.begun.includes("long-2"));
  expect((await w.batch()).stderr).toContain(`already running, as process ${killed.pid}`);
  const { pid } = await w.status();
  killed.kill("SIGKILL");
  process.kill(pid, "SIGKILL");
  await until(() => !isAlive(pid));
  expect((await w.cli("resume", "--all")).all).toMatch(/^Run \w+ is a batch's/);

  hangsAt = 3;
  const paused = w.batch("--json");
  await until(() => w.begun.includes("long-3"));
  paused.kill("SIGINT");
  expect(endOf(await paused).statuses).toEqual({ quick: "done", long: "paused", last: "waiting" });
  expect((await paused).exitCode).toBe(130);

  hangsAt = 0;
  expect(endOf(await w.batch("--json")).status).toBe("done");
  expect(w.begun).toEqual(["quick-1", "long-1", "long-2", "long-2", "long-3", "long-3", "last-1"]);
  expect(filesOn(w.dir, "untildone/last")).toHaveLength(5);
  expect(git(w.dir, "branch", "--format=%(refname:short)").split("\n")).toEqual([
    "main",
    "untildone/last",
    "untildone/long",
    "untildone/quick",
  ]);

  const batches = join(w.env.UNTILDONE_HOME, "batches");
  const record = join(batches, readdirSync(batches)[0], "batch.json");
  writeFileSync(record, readFileSync(record, "utf8").replace('"v":1', '"v":2'));
  expect((await w.batch()).stderr).toMatch(/batch format 2, .* Upgrade/);
  expect((await w.batch("--fresh")).stderr).toMatch(
    /batch.yaml:\d+: "name": project already has a branch untildone\/quick/,
  );
});

test("the budget bounds the sum, what one job leaves goes to another, and a larger one goes on", async () => {
  const w = await batchWorld({ budget: { steps: 10 }, jobs: [job("small"), job("large", { rounds: 4 })] });
  const first = await w.batch("--json");
  expect(endOf(first).statuses).toEqual({ small: "done", large: "exhausted" });
  expect([first.exitCode, endOf(first).job.large.spent.steps, w.server.requests.length]).toEqual([3, 6, 10]);

  w.save([job("small"), job("large", { rounds: 4 }), job("added")]);
  expect(endOf(await w.batch("--json")).spent.steps).toBe(10);
  expect((await w.batch("--agent", "cmd:true", "--max-cost", "5")).stderr).toContain("not report its cost");

  w.save([job("small"), job("large", { rounds: 4 })]);
  const { run } = endOf(first).job.large;
  await w.cli("resume", run, "--max-steps", "15");
  writeFiles(join(w.env.UNTILDONE_HOME, "worktrees", run, "project"), { "by-hand.txt": "mine\n" });
  const second = endOf(await w.batch("--json", "--max-steps", "20"));
  expect([second.status, second.spent.steps]).toEqual(["done", 13]);
  expect(filesOn(w.dir, "untildone/large")).toContain("by-hand.txt");
});

test("results that conflict block the job that builds on both", async () => {
  const same = (name) => job(name, { verify: [{ run: "sh check.sh same 1", metric: { at_most: 0 } }] });
  const w = await batchWorld({
    jobs: [same("one"), same("two"), job("both", { needs: ["one", "two"] })],
    interfere: ({ name }) => write("same-1.txt", name),
  });
  const { both } = endOf(await w.batch("--json")).job;
  expect(both).toMatchObject({
    status: "blocked",
    reason: expect.stringContaining("conflicts in same-1.txt"),
  });
});

test("every mistake in the file is named with its line, before anything starts", async () => {
  const w = await batchWorld({ jobs: [] });
  const lines = [
    "jobs:",
    "  - { name: fine, repo: project, goal: mend it, verify: sh check.sh }",
    "  - { name: a, repo: nowhere, goal: mend it, needs: b }",
    "  - { name: b, repo: project, goal: missing.md, needs: [a, fien] }",
    "  - { name: c, repo: project, goal: mend it, ref: mian }",
    "  - { name: d, repo: 'https://me:hunter2@127.0.0.1/d.git', goal: mend it }",
    "  - { name: e, repo: project, goal: mend it, budget: { cost: 5 } }",
  ];
  writeFiles(w.home, { "batch.yaml": lines.join("\n") });
  const { exitCode, stderr } = await w.batch();
  expect(exitCode).toBe(2);
  for (const mistake of [
    /:3: "needs": a cycle: a needs b needs a/,
    /:3: "repo": .*nowhere does not exist/,
    /:4: "goal": missing.md does not exist/,
    /:4: "needs": there is no job called fien.*fine/,
    /:5: "ref": project has no branch, tag or commit "mian"/,
    /:6: "repo": expected a URL with no user or password/,
    /:7: "jobs": A cost limit needs a price/,
  ])
    expect(stderr).toMatch(mistake);
  expect(stderr).not.toContain("hunter2");
  expect([w.server.requests, git(w.dir, "branch")]).toEqual([[], "* main"]);
});

test("a changed job is a new run, a branch that it did not make is no result, and hidden checks stay off the branch", async () => {
  const w = await batchWorld({
    jobs: [{ name: "only", repo: "project", goal: "goal.md" }],
    interfere: ({ request }) =>
      request.text.includes("first wording") ? call("report_blocked", { reason: "Unclear." }) : undefined,
  });
  const goal = (wording) => {
    const checks = [...job("only").verify, { run: "test -f only-1.txt # held out", hidden: true }];
    writeFiles(w.home, { "goal.md": `---\n${JSON.stringify({ checks })}\n---\nDo job <only>, ${wording}` });
  };
  goal("first wording");
  const first = endOf(await w.batch("--json"));
  git(w.dir, "branch", "untildone/only");
  expect(endOf(await w.batch("--json")).job.only).toMatchObject({
    status: "failed",
    reason: expect.stringContaining("already has a branch untildone/only"),
  });

  git(w.dir, "branch", "--delete", "untildone/only");
  goal("in café words");
  const second = endOf(await w.batch("--json"));
  expect(second.job.only.run).not.toBe(first.job.only.run);
  expect([second.status, second.job.only.spent.steps, second.spent.steps]).toEqual(["done", 4, 6]);
  const history = git(w.dir, "log", "--patch", "untildone/only");
  expect([history.includes("café"), history.includes("held out")]).toEqual([true, false]);
  expect(git(w.dir, "for-each-ref", "refs/untildone")).toBe("");
});
