import { cpSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { isolated, ROOT } from "../../support/command.ts";
import { makeFolder, removeFolder } from "../../support/files.ts";
import { acting, say } from "../../support/script.ts";
import { world } from "../../support/world.ts";

/** A copy of the built command that has never run. */
function newInstall() {
  const folder = makeFolder();
  onTestFinished(() => removeFolder(folder));
  for (const name of ["package.json", "dist/cli.js", "dist/command.js"])
    cpSync(join(ROOT, name), join(folder, name));
  symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"));
  const compiled = join(folder, "dist/compiled");
  return {
    folder,
    compiled,
    cache: () => join(compiled, `${process.version}-${process.arch}-help`),
    run: (...args: string[]) =>
      execa(process.execPath, [join(folder, "dist/cli.js"), ...args], { env: isolated(folder), cwd: folder }),
  };
}

test("compiled code is kept once for each subcommand, and damaged code is never run", async () => {
  const { compiled, cache, run } = newInstall();
  const { stdout: help } = await run("--help");
  const first = statSync(cache());
  await run("run", "--help");
  expect(statSync(cache()).mtimeMs).toBe(first.mtimeMs);
  await run("list");
  expect(readdirSync(compiled)).toHaveLength(2);

  const whole = readFileSync(cache());
  for (const damaged of [Buffer.from(whole).fill(7, 2000), whole.subarray(0, 9)]) {
    writeFileSync(cache(), damaged);
    expect(await run("--help")).toMatchObject({ stdout: help, stderr: "" });
    expect(readFileSync(cache()).equals(damaged)).toBe(false);
  }
});

test("a plain exec starts no process", async () => {
  const { folder } = newInstall();
  writeFileSync(
    join(folder, "watch.cjs"),
    `const children = require("node:child_process");
    for (const name of ["spawn", "spawnSync", "execFileSync"]) children[name] = () => process.exit(9);`,
  );
  const env = { NODE_OPTIONS: `--require ${folder}/watch.cjs` };
  const w = await world({ script: acting([say("Hello.")]), env });
  const { exitCode, stdout } = await w.cli("exec", "hi");
  expect([exitCode, stdout]).toEqual([0, "Hello."]);
});
