import { appendFileSync, chmodSync, existsSync, renameSync, rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { storeBytes } from "../../src/workspace/snapshots/prune.ts";
import { applyRunsChanges, withoutRunsChanges } from "../../src/workspace/tracking/authorship.ts";
import { capSnapshots } from "../../src/workspace/tracking/disk-cap.ts";
import { restoreTree, takeSnapshot } from "../../src/workspace/tracking/files.ts";
import { git } from "../support/files.ts";
import { contents, project } from "./disk.ts";
import { trackedRun } from "./tracked.ts";

const TEXT = "one\ntwo\nthree\nfour\nfive\nsix\n";

async function started(files = { a: TEXT }, options = {}) {
  const p = project(files, options);
  const run = await trackedRun(p);
  const now = async () => ({ tree: await takeSnapshot(run, "verify"), seq: run.journal.state.seq });
  const start = await now();
  return {
    ...p,
    run,
    now,
    start,
    model: (work) => run.tracker.during("command", work),
    check: (work) => run.tracker.during("check", work),
    replace: (path, old, text) => p.write({ [path]: p.read(path).replace(old, text) }),
    async rollBack(to = start) {
      await now();
      const undone = await withoutRunsChanges(run.journal.state, p.snapshots, to);
      await restoreTree(run, undone.tree, "untildone");
      return undone;
    },
  };
}

test("the model's edit is undone in a file that the user has moved", async () => {
  const w = await started();
  await w.model(() => w.replace("a", "two", "model"));
  renameSync(w.at("a"), w.at("b"));
  await w.rollBack();
  expect([existsSync(w.at("a")), w.read("b")]).toEqual([false, TEXT]);
});

test("the user's edit follows a file back that the model had moved", async () => {
  const w = await started();
  await w.model(() => renameSync(w.at("a"), w.at("b")));
  w.replace("b", "two", "user");
  await w.rollBack();
  expect([existsSync(w.at("b")), w.read("a")]).toEqual([false, TEXT.replace("two", "user")]);
});

test("a file that the user deleted stays deleted, and one that they made private stays private", async () => {
  const w = await started({ a: TEXT, b: TEXT });
  await w.model(() => w.write({ a: "model", b: "model" }));
  rmSync(w.at("a"));
  chmodSync(w.at("b"), 0o600);
  await w.rollBack();
  expect(contents(w.dir)).toEqual({ b: `600 ${TEXT}` });
});

test("where the user has edited the model's own lines or file, that stays and is named", async () => {
  const w = await started();
  await w.model(() => w.write({ a: TEXT.replace("two", "model").replace("six", "more"), made: "model\n" }));
  w.replace("a", "model", "model, fixed");
  w.replace("made", "model", "model, fixed");
  expect((await w.rollBack()).mixed).toEqual(["a", "made"]);
  expect([w.read("a"), w.read("made")]).toEqual([TEXT.replace("two", "model, fixed"), "model, fixed\n"]);
});

test("a formatter's changes to the model's lines go with them, and a save during the same checks stays", async () => {
  const w = await started({ a: TEXT, b: TEXT });
  await w.model(() => w.write({ a: TEXT.replace("two", "f( 'x' )"), b: TEXT.replace("two", "model") }));
  await w.check(() => {
    w.replace("a", "f( 'x' )", 'f("x");');
    w.replace("b", "model", "user");
  });
  await w.rollBack();
  expect([w.read("a"), w.read("b")]).toEqual([TEXT, TEXT.replace("two", "user")]);
});

test("a file saved during a command is the user's once they commit it", async () => {
  const w = await started({ a: TEXT, b: TEXT });
  await w.model(() => w.write({ a: "model", b: "user" }));
  git(w.dir, "commit", "--message=Mine", "b");
  await w.model(() => w.write({ b: "model" }));
  await w.rollBack();
  expect([w.read("a"), w.read("b")]).toEqual([TEXT, "user"]);
});

test("after a kill, what the command had written is undone, and what came later stays", async () => {
  const w = await started();
  let kill = () => {};
  const killed = w.model(() => {
    w.write({ a: "model" });
    return new Promise((resolve) => (kill = resolve));
  });
  await sleep(200);
  // The process ends here: its last snapshot is never taken.
  const { takeIfChanged } = w.snapshots;
  w.snapshots.takeIfChanged = () => Promise.reject(new Error("killed"));
  kill();
  await killed;
  await w.run.restart();
  w.snapshots.takeIfChanged = takeIfChanged;
  await sleep(30);
  w.write({ notes: "user" });
  expect((await w.rollBack()).uncertain).toEqual(["notes"]);
  expect([w.read("a"), w.read("notes")]).toEqual([TEXT, "user"]);
});

test("the run's changes alone can be applied to another tree", async () => {
  const w = await started();
  w.replace("a", "one", "user");
  await w.model(() => w.replace("a", "two", "model"));
  await w.check(() => w.write({ "out.1": "check" }));
  await w.now();
  const { tree, conflicts } = await applyRunsChanges(w.run.journal.state, w.snapshots, w.start.tree);
  expect([await w.snapshots.list(tree), String(await w.snapshots.read(tree, "a")), conflicts]).toEqual([
    ["a"],
    TEXT.replace("two", "model"),
    [],
  ]);
});

test("a snapshot that is skipped when nothing has changed misses no change", async () => {
  const p = project({ "deep/er/a": "1" });
  const changes = [
    () => appendFileSync(p.at("deep/er/a"), "2"),
    () => p.write({ "new/folder/b": "1" }),
    () => appendFileSync(p.at("new/folder/b"), "2"),
    () => renameSync(p.at("new"), p.at("moved")),
    () => p.write({ "new/folder/b": "3" }),
    () => appendFileSync(p.at("new/folder/b"), "4"),
    () => rmSync(p.at("deep"), { recursive: true }) ?? p.write({ "deep/er/a": "5" }),
    () => chmodSync(p.at("deep/er/a"), 0o600),
  ];
  await p.snapshots.take();
  for (const change of changes) {
    const before = await p.snapshots.takeIfChanged();
    expect(await p.snapshots.takeIfChanged()).toBe(before);
    change();
    expect(await p.snapshots.takeIfChanged()).not.toBe(before);
  }
  p.snapshots.stopWatching();
});

test("however edits and rollbacks interleave, every line of the user's stays, and the model's go", async () => {
  const kinds = [
    "user",
    "user",
    "model",
    "model",
    "model edits",
    "during checks",
    "beside a job",
    "user moves",
  ];
  const action = fc.record({
    kind: fc.constantFrom(...kinds, "best", "rollback"),
    file: fc.nat(2),
    at: fc.nat(20),
  });
  const property = fc.asyncProperty(
    fc.array(action, { minLength: 8, maxLength: 14, size: "max" }),
    async (actions) => {
      const original = (name) => TEXT.replace(/^(?=.)/gm, `original ${name} `);
      const w = await started({ a: original("a"), b: original("b") }, { git: false });
      const paths = ["a", "b", "c"];
      const everyLine = () => paths.flatMap((path) => linesOf(path));
      const linesOf = (path) => (existsSync(w.at(path)) ? w.read(path).split("\n").slice(0, -1) : []);
      const users = [];
      let [best, linesAtBest] = [w.start, everyLine()];

      for (const [n, { kind, file, at }] of [...actions, { kind: "rollback", file: 0, at: 0 }].entries()) {
        const path = paths[file];
        const put = (line, mayReplace = false) => {
          const lines = linesOf(path);
          const index = at % (lines.length + 1);
          lines.splice(index, mayReplace && !users.includes(lines[index]) ? 1 : 0, line);
          w.write({ [path]: `${lines.join("\n")}\n` });
        };
        const save = () => put(users[users.push(`user ${n}`) - 1]);
        if (kind === "user") save();
        else if (kind === "during checks") await w.check(save);
        else if (kind.startsWith("model")) await w.model(() => put(`model ${n}`, kind === "model edits"));
        else if (kind === "best") [best, linesAtBest] = [await w.now(), everyLine()];
        else if (kind === "beside a job") {
          await w.model(() => (w.run.hasJobs = true));
          save();
          await w.model(() => (w.run.hasJobs = false));
        } else if (kind === "user moves" && file < 2) {
          paths[file] = `moved-${n}`;
          await w.now();
          renameSync(w.at(path), w.at(paths[file]));
          await w.now();
        } else if (kind === "rollback") {
          const { mixed } = await w.rollBack(best);
          expect(
            everyLine()
              .filter((line) => line.startsWith("user"))
              .sort(),
          ).toEqual(users.toSorted());
          expect(everyLine()).toEqual(expect.arrayContaining(linesAtBest));
          // Only a file that the model made and the user then edited may keep lines of the model's.
          const rest = paths.filter((path) => !(path === "c" && mixed.includes(path))).flatMap(linesOf);
          expect(rest.filter((line) => line.startsWith("model") && !linesAtBest.includes(line))).toEqual([]);
          [best, linesAtBest] = [await w.now(), everyLine()];
        }
      }
    },
  );
  await fc.assert(property, { seed: 15, numRuns: Number(process.env.RUNS ?? 10), endOnFailure: true });
}, 300_000);

test("near the disk cap old snapshots are dropped, but a rollback still has the start and the user's work", async () => {
  const w = await started();
  const many = (text) =>
    Object.fromEntries(Array.from({ length: 120 }, (_, n) => [`many/${n}`, `${text} ${n}`]));
  await w.model(() => w.write({ big: "old", ...many("old") }));
  const old = await w.now();
  await w.model(() => w.write({ big: "newer", ...many("newer") }));
  w.replace("a", "one", "user");
  await w.model(() => w.write({ big: "newest" }));

  await capSnapshots(w.run);
  expect(await w.snapshots.has(old.tree)).toBe(true);
  const before = storeBytes(w.run.journal.folder.snapshots);
  await capSnapshots(w.run, 1);
  expect([await w.snapshots.has(old.tree), storeBytes(w.run.journal.folder.snapshots) < before]).toEqual([
    false,
    true,
  ]);
  await w.rollBack();
  expect(contents(w.dir)).toEqual({ a: `644 ${TEXT.replace("one", "user")}` });
});
