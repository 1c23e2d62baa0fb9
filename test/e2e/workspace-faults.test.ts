import { chmodSync, existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { CLI, untildone } from "../support/command.ts";
import { git, writeFiles } from "../support/files.ts";
import { acting, bash, write } from "../support/script.ts";
import { FIX, RUN_TINY, TINY, until, world } from "../support/world.ts";

test("after a kill, half-written packs go, and the command's work is committed without the user's", async () => {
  const w = await world({
    script: acting([bash("echo 42 > answer.txt; sleep 1; touch .git/waiting; sleep 600")]),
  });
  const killed = w.cli(...RUN_TINY, "--commit", "--sandbox", "off");
  await until(() => w.has(".git/waiting"));
  const { run } = await w.status();
  killed.kill("SIGKILL");
  await killed;
  const packs = join(w.runFolder(run), "snapshots.git/objects/pack");
  writeFiles(packs, { tmp_pack_a1b2c3: "half" });
  w.write({ "private.txt": "mine" });

  expect((await w.cli("resume")).exitCode).toBe(0);
  expect(existsSync(join(packs, "tmp_pack_a1b2c3"))).toBe(false);
  expect(git(w.dir, "show", "--name-only", "--format=")).toBe("answer.txt");
});

test("an ignored folder that we may not read is skipped, with a note", async () => {
  const files = { ...TINY, ".gitignore": "data/\nlogs/\n", "data/db": "", "logs/inner/a": "", "logs/b": "" };
  const w = await world({ files, script: acting([FIX]) });
  for (const path of ["data", "logs/inner", "logs/b"]) {
    chmodSync(join(w.dir, path), 0);
    onTestFinished(() => chmodSync(join(w.dir, path), 0o700));
  }
  // Root may read anything, unless it gives that up.
  const asAnyone = process.getuid() === 0 ? ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] : [];
  const [program, ...args] = [...asAnyone, process.execPath, CLI, ...RUN_TINY, "--sandbox", "off"];
  const { exitCode, stdout, stderr } = await execa(program, args, {
    cwd: w.dir,
    env: w.env,
    extendEnv: false,
    reject: false,
  });
  expect([exitCode, stdout], stderr).toEqual([0, expect.stringMatching(/you may not read them: data\//)]);
});

test("a project that is moved pauses its run, and resume says how to go on and makes no folder", async () => {
  const move = () => {
    renameSync(w.dir, join(w.home, "moved"));
    return write("src/new.txt", "");
  };
  const w = await world({ script: acting([move, FIX]) });
  expect((await w.cli(...RUN_TINY)).exitCode).toBe(130);
  const { exitCode, stderr } = await untildone(["resume"], { cwd: join(w.home, "moved"), env: w.env });
  expect([exitCode, existsSync(w.dir)]).toEqual([2, false]);
  expect(stderr).toMatch(/has moved from .*project to .*moved. To go on, move it back: mv /);
  renameSync(join(w.home, "moved"), w.dir);
  expect((await w.cli("resume")).exitCode).toBe(0);
});
