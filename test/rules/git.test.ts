import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { commitAll, git } from "../support/files.ts";
import { FIX, RUN_TINY, TINY, until, world } from "../support/in-process.ts";
import { scratch } from "../support/scratch.ts";
import { acting, bash, say, write } from "../support/script.ts";

const goalWith = (setup) => `---\nchecks: [sh check.sh]\nsetup: ${setup}\n---\nMake the answer right.\n`;

describe("--commit", () => {
  test("each improving round is a commit that says what the checks found", async () => {
    const w = await world({ script: acting([write("half.txt", ""), say("Half."), say("Nothing."), FIX]) });
    w.write({ "mine.txt": "" });
    const { stdout } = await w.cli(...RUN_TINY, "--verify", "test -f half.txt", "--commit");
    expect(git(w.dir, "log", "--format=%s")).toBe(
      "Make the answer right\nMake the answer right (round 1)\nStart",
    );
    expect(git(w.dir, "log", "-1", "--format=%b")).toMatch(/^- sh check\.sh: .*\(at the start: /m);
    expect([git(w.dir, "status", "--porcelain"), stdout.match(/^Committed /gm).length]).toEqual([
      "?? mine.txt",
      2,
    ]);
  });

  test("a file that a check writes is not committed", async () => {
    const w = await world({ script: acting([FIX]) });
    await w.cli(...RUN_TINY, "--verify", "echo 90% > coverage.txt", "--commit");
    expect(git(w.dir, "status", "--porcelain")).toBe("?? coverage.txt");
  });

  test.for(["--commit", "--worktree"])("%s outside a repository starts no run", async (flag) => {
    const w = await world({ git: false });
    expect(await w.cli(...RUN_TINY, flag)).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("git init"),
    });
  });
});

describe("--worktree", () => {
  test("the user's folder is left alone, and the ending's command merges the work", async () => {
    const files = {
      ...TINY,
      ".gitignore": ".env\nnode_modules/\n",
      ".env": "A=1",
      "node_modules/x/index.js": "",
    };
    const w = await world({ files, script: acting([bash("cat .env; ls node_modules/x; ls"), FIX]) });
    w.write({ "mine.txt": "" });
    const { stdout, exitCode } = await w.cli(...RUN_TINY, "--worktree");
    expect([exitCode, stdout]).toEqual([0, expect.stringContaining("lacks your uncommitted work: mine.txt")]);
    expect(w.server.requests[2].last).toMatch(/A=1\s*index.js\nanswer.txt\ncheck.sh\nnode_modules/);
    expect([git(w.dir, "status", "--porcelain", "--branch"), w.has(".untildone")]).toEqual([
      "## main\n?? mine.txt",
      false,
    ]);

    const { run, next } = await w.status();
    expect(next).toBe(`git merge untildone/${run}`);
    git(w.dir, ...next.split(" ").slice(1));
    expect(w.read("answer.txt")).toBe("42\n");
  });

  test("another run can work meanwhile, and a killed one resumes from the original folder", async () => {
    const files = { ...TINY, ".gitignore": "prepared\n", "GOAL.md": goalWith("echo once >> prepared") };
    const w = await world({
      files,
      script: acting([bash("touch waiting; sleep 600"), FIX, say("Done."), FIX]),
    });
    const first = w.spawn("run", "GOAL.md", "--worktree");
    await until(() => w.server.requests.length === 2);
    const { run, workspace } = await w.status();
    await until(() => existsSync(join(workspace, "waiting")));
    expect((await w.cli(...RUN_TINY)).exitCode).toBe(0);
    first.kill("SIGKILL");
    await first;
    expect((await w.cli("list")).stdout).toContain(run);
    expect((await w.cli("resume", run)).exitCode).toBe(0);
    expect(git(w.dir, "show", `untildone/${run}:answer.txt`)).toBe("42");
    expect(readFileSync(join(workspace, "prepared"), "utf8")).toBe("once\n");
  });

  test("it works from a subfolder, with the submodules checked out", async () => {
    const library = scratch({ "lib.txt": "library" });
    commitAll(library);
    const files = Object.fromEntries(Object.entries(TINY).map(([path, text]) => [`app/${path}`, text]));
    const w = await world({ files, script: acting([bash("cat lib/lib.txt"), FIX]) });
    git(w.dir, "-c", "protocol.file.allow=always", "submodule", "--quiet", "add", library, "app/lib");
    git(w.dir, "commit", "--message=Add the library");
    expect((await w.cli("-C", "app", ...RUN_TINY, "--worktree")).exitCode).toBe(0);
    expect(w.server.requests[2].last).toContain("library");
    const { run } = await w.status("-C", "app");
    expect(git(w.dir, "diff", "--name-only", "main", `untildone/${run}`)).toBe("app/answer.txt");
  });

  test.for([
    ["its setup fails", ["run", "GOAL.md"], "no registry"],
    ["a check cannot start", ["run", "mend it", "--verify", "no-such-program"], "cannot start"],
  ])("when %s, no branch or folder is left", async ([, command, said]) => {
    const w = await world({ files: { ...TINY, "GOAL.md": goalWith("echo no registry; false") } });
    expect(await w.cli(...command, "--worktree")).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining(said),
    });
    expect([git(w.dir, "branch"), git(w.dir, "worktree", "list").split("\n").length]).toEqual(["* main", 1]);
    expect(readdirSync(join(w.env.UNTILDONE_HOME, "worktrees"))).toEqual([]);
  });
});
