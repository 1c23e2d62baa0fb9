import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { endOf, filesOn } from "../support/batch.ts";
import { git } from "../support/files.ts";
import { doing, mergeWorld, ONE_CONFLICT } from "../support/merging.ts";
import { needs } from "../support/programs.ts";
import { startWorker, TEMPORAL, temporalServer } from "../support/temporal.ts";

const SLOW = { timeout: 600_000 };
const BOTH = "echo apples pears > list.txt";

function checksOn(repo, branch) {
  return JSON.parse(git(repo, "show", `${branch}~:.untildone/receipt.json`)).results.map(({ name }) => name);
}

test(
  "three jobs with one conflict merge to a proven branch, and only the conflict needs a model",
  SLOW,
  async () => {
    const w = await mergeWorld(ONE_CONFLICT, { pears: BOTH });
    for (const name of ["main", "a b", "untildone/pears", "untildone"])
      expect((await w.batch("--merge", name)).exitCode).toBe(2);
    const { exitCode, stdout } = await w.batch("--merge", "all");
    expect(stdout).toContain("Merged into all, and proven together: apples, pears, plums");
    expect(exitCode).toBe(0);

    expect(w.asked).toEqual(["pears"]);
    expect(filesOn(w.dir, "all")).toEqual(["list.txt", "other.txt"]);
    expect(git(w.dir, "show", "all:list.txt")).toBe("apples pears");
    expect(checksOn(w.dir, "all").sort()).toEqual(ONE_CONFLICT.map(({ verify }) => verify));
    expect(
      git(w.dir, "log", "--oneline", "--diff-merges=first-parent", "-G^<<<<<<<", "all", "--", "list.txt"),
    ).toBe("");
    expect(git(w.dir, "branch", "--no-merged", "all")).toBe("");
    expect(git(w.dir, "status", "--short", "--branch")).toBe("## main");

    const tip = git(w.dir, "rev-parse", "all");
    expect((await w.batch("--merge", "all")).exitCode).toBe(0);
    expect(git(w.dir, "rev-parse", "all")).toBe(tip);
  },
);

test("a merge with no model is refused once, before it starts", SLOW, async () => {
  const w = await mergeWorld(ONE_CONFLICT.slice(0, 1), {});
  await w.batch();
  w.env.UNTILDONE_MODEL = "";
  const { exitCode, all } = await w.batch("--merge", "all");
  expect([exitCode, all.match(/No model is set/g).length]).toEqual([2, 1]);
});

test(
  "a job that cannot be merged stays on its branch, and is merged later on top of those that could",
  SLOW,
  async () => {
    const fixes = {};
    const w = await mergeWorld(ONE_CONFLICT, fixes);
    expect(await w.batch("--merge", "all")).toMatchObject({
      exitCode: 4,
      stdout: expect.stringContaining("Not merged: pears, which stays on untildone/pears"),
    });
    expect(git(w.dir, "show", "all:list.txt", "all:other.txt")).toBe("apples\nplums");

    fixes.pears = BOTH;
    const { status, job } = endOf(await w.batch("--merge", "all", "--json"));
    expect([status, job["merge:pears"].branch]).toEqual(["done", "all"]);
    expect(git(w.dir, "show", "all:list.txt", "all:other.txt")).toBe("apples pears\nplums");
  },
);

test(
  "a hidden check that fails only after the merge, and a conflict with no markers, go to the model too",
  SLOW,
  async () => {
    const hidden = { run: "test ! -e ../web/stray.txt", hidden: true };
    const w = await mergeWorld(
      [
        doing("api", "echo new > api.txt", ["grep -q new api.txt", hidden], { repo: "project/api" }),
        doing("web", "touch stray.txt; echo new > web.txt; echo new > old.txt", "grep -q new web.txt", {
          repo: "project/web",
        }),
        doing("tidy", "rm web/old.txt; touch tidy.txt", "test -f tidy.txt"),
      ],
      { web: "rm web/stray.txt", tidy: "rm web/old.txt web/old.txt.conflict" },
      { "api/api.txt": "old\n", "web/web.txt": "old\n", "web/old.txt": "old\n" },
    );
    expect(endOf(await w.batch("--merge", "all", "--json"))).toMatchObject({ status: "done" });
    expect(w.asked).toEqual(["web", "tidy"]);
    expect(filesOn(w.dir, "all")).toEqual(["api/api.txt", "tidy.txt", "web/web.txt"]);
    expect(git(w.dir, "log", "--patch", "all") + w.server.requests.map(({ text }) => text)).not.toContain(
      hidden.run,
    );
  },
);

test(
  "on Temporal, a merge that was stuck starts anew on another worker, and the remote gets the proven branch",
  SLOW,
  async (context) => {
    needs(context, TEMPORAL);
    const temporal = await temporalServer();
    onTestFinished(() => temporal.close());
    const fixes = {};
    const w = await mergeWorld([], fixes);
    const [origin, state] = [join(w.home, "origin.git"), join(w.home, "state.git")];
    git(w.home, "clone", "--bare", "--quiet", w.dir, origin);
    git(w.home, "init", "--bare", state);
    w.save(ONE_CONFLICT.map((job) => ({ ...job, repo: `file://${origin}` })));
    const batchOn = async (worker) => {
      const fleet = ["--temporal", temporal.address, "--task-queue", worker];
      await startWorker(w, worker, fleet);
      return endOf(await w.batch(...fleet, "--state-remote", state, "--merge", "all", "--json"));
    };

    expect((await batchOn("first")).statuses).toMatchObject({
      "merge:pears": "blocked",
      "merge:plums": "done",
    });
    fixes.pears = BOTH;
    expect(await batchOn("second")).toMatchObject({ status: "done" });
    expect(git(origin, "show", "all:list.txt", "all:other.txt")).toBe("apples pears\nplums");
    expect(checksOn(origin, "all")).toHaveLength(4);
  },
);
