import { chmodSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { commitRound, finishCommit } from "../../src/workspace/tracking/commits.ts";
import { finishRestore, restoreTree, takeSnapshot } from "../../src/workspace/tracking/files.ts";
import { commitAll, git, writeFiles } from "../support/files.ts";
import { project } from "../workspace/disk.ts";
import { trackedRun } from "../workspace/tracked.ts";

afterEach(() => vi.unstubAllEnvs());

const lines = (first, middle, last) => `${first}\n2\n3\n${middle}\n5\n6\n${last}\n`;

/** A run that has taken its first snapshot of the project, for a user whom git knows nothing about. */
async function started(p) {
  writeFiles(p.home, { gitconfig: "[user]\nuseConfigOnly = true\n" });
  vi.stubEnv("GIT_CONFIG_GLOBAL", join(p.home, "gitconfig"));
  for (const role of ["AUTHOR", "COMMITTER"]) vi.stubEnv(`GIT_${role}_EMAIL`, undefined);
  const run = await trackedRun(p, { commit: true });
  const warnings = [];
  run.journal.subscribe((event) => event.type === "run.warned" && warnings.push(event.message));
  /** Makes the run's changes, and commits them. */
  const commit = async (change, subject = "Round") => {
    await run.tracker.during("command", () => (typeof change === "function" ? change() : p.write(change)));
    await commitRound(run, { tree: await takeSnapshot(run, "verify"), subject, body: "Why." });
  };
  return { run, warnings, commit };
}

const subjects = ({ dir }) => git(dir, "log", "--format=%s").split("\n");
const committed = ({ dir }, path) => `${git(dir, "show", `HEAD:${path}`)}\n`;

test("a commit holds the run's lines, and the user's staged and unstaged lines stay as they were", async () => {
  const p = project({ a: lines(1, 4, 7), old: "", tool: "" });
  p.write({ a: lines("staged", 4, 7), theirs: "staged" });
  git(p.dir, "add", "--all");
  p.write({ a: lines("staged", 4, "unstaged"), notes: "untracked" });
  const { commit, warnings } = await started(p);
  await commit(() => {
    p.write({ a: lines("staged", "run", "unstaged"), "new/b": "run" });
    rmSync(p.at("old"));
    chmodSync(p.at("tool"), 0o755);
  });

  expect(git(p.dir, "show", "--name-status", "--format=")).toBe("M\ta\nA\tnew/b\nD\told\nM\ttool");
  expect(committed(p, "a")).toBe(lines(1, "run", 7));
  expect(`${git(p.dir, "show", ":a")}\n`).toBe(lines("staged", "run", 7));
  expect([git(p.dir, "status", "--porcelain"), warnings]).toEqual(["MM a\nA  theirs\n?? notes", []]);
});

test("a file whose changes cannot be parted from the user's is left out, with one warning", async () => {
  const p = project({ a: "1\n", b: "1\n" });
  p.write({ a: "user\n", draft: "user\n" });
  const { commit, warnings } = await started(p);
  for (const text of ["user, run\n", "user, run, run\n"]) {
    await commit({ a: text, b: text, draft: text });
  }
  expect(git(p.dir, "diff", "--name-only", "HEAD~2", "HEAD")).toBe("b");
  expect(warnings).toEqual([expect.stringContaining(": a, draft.")]);
});

test("what the user changes while the run is paused is not committed", async () => {
  const p = project({ a: lines(1, 4, 7) });
  const { run, commit } = await started(p);
  await run.tracker.during("command", () => p.write({ a: lines("run", 4, 7) }));
  await takeSnapshot(run, "end");
  p.write({ a: lines("run", 4, "user"), notes: "user" });
  await run.restart();
  await takeSnapshot(run, "resume");
  await commit({});
  expect([committed(p, "a"), git(p.dir, "status", "--porcelain")]).toEqual([
    lines("run", 4, 7),
    " M a\n?? notes",
  ]);
});

test("it commits on an unborn branch with no identity, runs no hook, and keeps the message plain", async () => {
  const p = project({ theirs: "" }, { git: false });
  git(p.dir, "init", "--quiet");
  p.write({ ".git/hooks/reference-transaction": "#!/bin/sh\ntouch hooked\n" });
  chmodSync(p.at(".git/hooks/reference-transaction"), 0o755);
  const { commit } = await started(p);
  await commit({ a: "run" }, "--amend \x1b[31m$(x)\0\nmore");
  expect(git(p.dir, "log", "--format=%an|%B")).toBe(
    "untildone|--amend $(x) more\n\nWhy.\n\nUntildone-Run: abc\n",
  );
  expect([git(p.dir, "status", "--porcelain"), existsSync(p.at("hooked"))]).toEqual(["?? theirs", false]);
});

test("line ends and filters are applied as git add would, from a subfolder too", async () => {
  const files = { ".gitattributes": "*.txt text eol=crlf\n*.rot filter=rot\n", "app/a.txt": "1\r\n" };
  const p = project(files, { below: "app" });
  git(p.dir, "config", "filter.rot.clean", "tr a-z n-za-m");
  const { commit } = await started(p);
  await commit({ "a.txt": "1\r\n2\r\n", "b.rot": "abc\n" });
  expect([committed(p, "app/a.txt"), committed(p, "app/b.rot")]).toEqual(["1\n2\n", "nop\n"]);
  expect(git(p.dir, "status", "--porcelain")).toBe("");
});

test("a commit goes on top of the user's own, and holds nothing that was rolled back", async () => {
  const p = project({ a: "1\n" });
  const { run, commit } = await started(p);
  await commit({ a: "2\n" }, "First");
  const best = run.journal.state.tree;
  await run.tracker.during("command", () => p.write({ a: "wrecked\n", junk: "" }));
  await restoreTree(run, best, "untildone");
  await commit({}, "Nothing");
  p.write({ theirs: "" });
  git(p.dir, "add", "theirs");
  git(p.dir, "commit", "--message=Theirs");
  await commit({ a: "3\n" }, "Second");
  expect(subjects(p)).toEqual(["Second", "Theirs", "First", "Start"]);
  expect(git(p.dir, "show", "--name-only", "--format=")).toBe("a");
});

test("files of a nested repository are not committed in the outer one", async () => {
  const p = project({ a: "1" });
  p.write({ "inner/b": "1" });
  commitAll(p.at("inner"));
  const { commit, warnings } = await started(p);
  await commit({ a: "2", "inner/b": "2" });
  expect([git(p.dir, "ls-files"), warnings]).toEqual(["a", [expect.stringContaining("inner/b")]]);
});

test("nothing is committed in a repository that was made during the run", async () => {
  const p = project({ "app/a": "1" }, { below: "app" });
  const { commit, warnings } = await started(p);
  commitAll(p.dir);
  await commit({ a: "2" });
  expect([subjects(p), warnings]).toEqual([
    ["Start"],
    [expect.stringContaining("no longer in the repository")],
  ]);
});

test.for([
  ["before HEAD moves", ".git/refs/heads/main.lock", ["Second", "Start"]],
  ["after HEAD moves", ".git/index.lock", ["Second", "First", "Start"]],
])("a commit that is cut short %s is neither lost nor made twice", async ([, lock, expected]) => {
  const p = project({ a: "1\n" });
  const { run, commit, warnings } = await started(p);
  await commit({ a: "2\n", [lock]: "" }, "First");
  expect([run.journal.state.commits.pending, warnings]).toEqual([
    expect.anything(),
    [expect.stringContaining(".lock")],
  ]);
  rmSync(p.at(lock));
  await finishCommit(run);
  await commit({ a: "3\n" }, "Second");
  expect([subjects(p), committed(p, "a"), git(p.dir, "status", "--porcelain")]).toEqual([
    expected,
    "3\n",
    "",
  ]);
});

test("a restore that was cut short is finished, but for what the user has changed since", async () => {
  const p = project({ done: "old", due: "old", edited: "old", "swapped/inside": "old" });
  const { run } = await started(p);
  rmSync(p.at("swapped"), { recursive: true });
  p.write({ done: "new", due: "new", edited: "new", swapped: "new" });
  const from = await takeSnapshot(run, "restore");
  run.journal.record({ type: "restore.started", tree: run.journal.state.startTree, from, by: "untildone" });
  rmSync(p.at("swapped"));
  p.write({ done: "old", edited: "the user's" });
  await finishRestore(run);
  expect(["done", "due", "swapped/inside", "edited"].map(p.read)).toEqual([
    "old",
    "old",
    "old",
    "the user's",
  ]);
});
