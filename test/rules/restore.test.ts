import { execaSync } from "execa";
import { describe, expect, test } from "vitest";
import { git } from "../support/files.ts";
import { FIX, RUN_TINY, TINY, until, world } from "../support/in-process.ts";
import { acting, bash, say, write } from "../support/script.ts";

/** An answer that comes once the user has done something. */
const after = (act, answer) => () => {
  act();
  return answer;
};

describe("restore", () => {
  test("uncommitted work that the model discarded comes back, and the restore can be undone", async () => {
    const discard = bash("git show HEAD:notes.txt > notes.txt; git restore .; git clean -fdx");
    const w = await world({ files: { ...TINY, "notes.txt": "old" }, script: acting([discard, FIX]) });
    w.write({ "notes.txt": "a day's work", "draft.txt": "untracked" });
    await w.cli(...RUN_TINY);
    expect([w.read("notes.txt"), w.has("draft.txt")]).toEqual(["old", false]);

    const { stdout } = await w.cli("restore", "--to", "start");
    expect(["notes.txt", "draft.txt", "answer.txt"].map(w.read)).toEqual([
      "a day's work",
      "untracked",
      "41\n",
    ]);
    await w.cli(...stdout.match(/To undo this: untildone (.*)/)[1].split(" "));
    expect(w.read("answer.txt")).toBe("42\n");
  });

  test("a commit that the user made during the run, and their branch, are untouched", async () => {
    let head = "";
    const commit = () => {
      git(w.dir, "commit", "--all", "--message=Mine");
      head = git(w.dir, "rev-parse", "HEAD");
    };
    const w = await world({ script: acting([FIX, after(commit, say("Done."))]) });
    await w.cli(...RUN_TINY);
    await w.cli("restore", "--to", "start");
    expect([git(w.dir, "rev-parse", "main"), git(w.dir, "status", "--porcelain")]).toEqual([
      head,
      " M answer.txt",
    ]);
  });

  test("after the model empties .gitignore, .env is neither stored nor deleted", async () => {
    const files = { ...TINY, ".gitignore": ".env\n", ".env": "VALUE=hunter2" };
    const w = await world({ files, script: acting([bash(": > .gitignore"), FIX]) });
    await w.cli(...RUN_TINY);
    await w.cli("restore", "--to", "start");
    expect([w.read(".env"), w.read(".gitignore")]).toEqual(["VALUE=hunter2", ".env\n"]);
    const stored = git(
      `${w.runFolder((await w.status()).run)}/snapshots.git`,
      "cat-file",
      "--batch-all-objects",
      "--batch",
    );
    expect([stored.includes("42\n"), stored.includes("hunter2")]).toEqual([true, false]);
  });

  test("it goes to a round, the best or the last, and names the choices when given another", async () => {
    const rounds = [write("a.txt", "1"), say("One."), write("a.txt", "2"), write("b.txt", "2"), say("Two.")];
    const w = await world({ script: acting([...rounds, write("a.txt", "wrecked"), say("Three.")]) });
    const checks = ["--verify", "grep -q '[12]' a.txt || exit 1", "--verify", "grep -q 2 a.txt || exit 1"];
    await w.cli(...RUN_TINY, ...checks, "--max-rounds", "3");
    for (const [point, text] of [
      ["1", "1"],
      ["last", "wrecked"],
      ["best", "2"],
      ["last", "wrecked"],
    ]) {
      await w.cli("restore", "--to", point);
      expect([point, w.read("a.txt")]).toEqual([point, text]);
    }
    expect(await w.cli("restore", "--to", "9")).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("1 to 3"),
    });
  });

  test("the piped diff is a patch that git apply takes, and can be read while the run lives", async () => {
    const odd = bash("printf 'caf\\351\\r\\n' > latin.txt; printf '\\0\\1' > data.bin");
    const w = await world({ script: acting([odd, bash("touch waiting; sleep 600")]) });
    w.cli(...RUN_TINY);
    await until(() => w.has("waiting"));
    const { stdout } = await w.cli("diff", "--json");
    expect(JSON.parse(stdout).files.map(({ path }) => path)).toEqual(["data.bin", "latin.txt", "waiting"]);
    const patch = Buffer.concat(await w.spawn("diff").stdout.toArray());
    execaSync("git", ["apply", "--reverse"], { cwd: w.dir, input: patch });
    expect([w.has("latin.txt"), w.has("data.bin")]).toEqual([false, false]);
  });
});

describe("a switch of branch", () => {
  async function withOtherBranch(answers) {
    const w = await world({ script: acting(answers) });
    git(w.dir, "switch", "--quiet", "--create", "other");
    w.write({ "check.sh": "echo another check; exit 1\n" });
    git(w.dir, "commit", "--all", "--message=Other");
    git(w.dir, "switch", "--quiet", "main");
    return w;
  }

  test("by the user pauses the run, and nothing is written until they are back", async () => {
    const w = await withOtherBranch([bash("touch .untildone-waiting; sleep 600"), FIX]);
    const running = w.cli(...RUN_TINY);
    await until(() => w.has(".untildone-waiting"));
    git(w.dir, "switch", "--quiet", "other");
    expect(await running).toMatchObject({
      exitCode: 130,
      stdout: expect.stringContaining("git switch main"),
    });
    expect((await w.cli("resume")).all).toContain("git switch main");
    expect(await w.cli("restore", "--to", "start")).toMatchObject({ exitCode: 2 });
    expect(git(w.dir, "status", "--porcelain", "--untracked-files=no")).toBe("");

    git(w.dir, "switch", "--quiet", "main");
    expect((await w.cli("resume")).exitCode).toBe(0);
  });

  test("by the model's own command does not", async () => {
    const w = await world({ script: acting([bash("git switch --create fix"), FIX]) });
    expect((await w.cli(...RUN_TINY)).exitCode).toBe(0);
    expect(git(w.dir, "branch", "--show-current")).toBe("fix");
  });

  test("to one that carries the run's files on is followed", async () => {
    const w = await world({ script: acting([FIX]) });
    await w.cli(...RUN_TINY);
    git(w.dir, "switch", "--quiet", "--create", "keep");
    git(w.dir, "commit", "--all", "--message=Keep");
    await w.cli("restore", "--to", "start");
    expect(w.read("answer.txt")).toBe("41\n");
  });
});
