import { chmodSync } from "node:fs";
import { join } from "node:path";
import { execaSync } from "execa";
import { expect, test } from "vitest";
import { git } from "../support/files.ts";
import { FIX, RUN_TINY, TINY, world } from "../support/in-process.ts";
import { needs } from "../support/programs.ts";
import { acting, edit, write } from "../support/script.ts";

const NOTES = "one\ntwo\nthree\nfour\nfive\nsix\n";

function addHook(w, name, script) {
  w.write({ [`.git/hooks/${name}`]: `#!/bin/sh\n${script}\n` });
  chmodSync(join(w.dir, ".git/hooks", name), 0o755);
}

test("commit takes the run's lines, and leaves the user's staged, unstaged and later work as it is", async () => {
  const w = await world({
    files: { ...TINY, "notes.txt": NOTES, "mine.txt": "a\n" },
    script: acting([
      edit("notes.txt", "one", "ONE"),
      write("new.txt", "new\n"),
      write("unwanted.txt", "x\n"),
      FIX,
    ]),
  });
  git(w.dir, "commit", "--amend", "--message=chore: start");
  w.write({ "notes.txt": NOTES.replace("six", "SIX"), "mine.txt": "staged\n" });
  git(w.dir, "add", "mine.txt");
  const { stdout } = await w.cli(...RUN_TINY);
  expect(stdout).toMatch(/untildone diff \w+ --stat\n.*untildone commit \w+/);
  expect((await w.cli("diff", "--stat")).stdout).toMatch(
    /answer\.txt +modified +\+1 -1\n[\s\S]*4 files changed, \+4 -2/,
  );
  w.write({ "new.txt": "mine now\n" });
  git(w.dir, "clean", "--force", "unwanted.txt");

  expect(await w.cli("commit")).toMatchObject({ exitCode: 0 });
  expect(git(w.dir, "show", "--format=%s", "--name-only")).toBe(
    "fix: make the answer right\n\nanswer.txt\nnew.txt\nnotes.txt",
  );
  expect(git(w.dir, "show", "HEAD:notes.txt", "HEAD:new.txt")).toBe(`${NOTES.replace("one", "ONE")}new`);
  expect(git(w.dir, "status", "--short")).toBe("M  mine.txt\n M new.txt\n M notes.txt");
  expect((await w.cli("commit")).stdout).toMatch(/^Nothing to commit/);
});

test("a hook that refuses leaves no commit and no branch, and the commit can be made again, signed", async (context) => {
  needs(context, "ssh-keygen");
  const w = await world({ script: acting([FIX]) });
  await w.cli(...RUN_TINY);
  execaSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", join(w.home, "key")]);
  for (const [key, value] of Object.entries({
    "commit.gpgSign": "true",
    "gpg.format": "ssh",
    "user.signingKey": join(w.home, "key"),
  }))
    git(w.dir, "config", key, value);
  addHook(w, "commit-msg", 'grep -q ^ABC- "$1" || { echo "name a ticket" >&2; exit 1; }');

  expect(await w.cli("commit", "--branch", "fix/answer")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("name a ticket"),
  });
  expect(git(w.dir, "branch")).toBe("* main");
  expect(git(w.dir, "status", "--short")).toBe(" M answer.txt");
  for (const name of ["main", "main/x", "a b", "-f"])
    expect((await w.cli("commit", `--branch=${name}`)).exitCode).toBe(2);

  expect((await w.cli("commit", "--branch", "fix/answer", "-m", "ABC-1 Fix it")).exitCode).toBe(0);
  expect(git(w.dir, "status", "--short", "--branch")).toBe("## fix/answer");
  expect(git(w.dir, "log", "--format=%s", "main..")).toBe("ABC-1 Fix it");
  expect(git(w.dir, "cat-file", "commit", "HEAD")).toContain("BEGIN SSH SIGNATURE");
});

test("outside a repository, the ending offers no commit, and commit says why", async () => {
  const w = await world({ git: false, script: acting([FIX]) });
  expect((await w.cli(...RUN_TINY)).stdout).not.toContain("untildone commit");
  expect(await w.cli("commit")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("outside a git repository"),
  });
});
