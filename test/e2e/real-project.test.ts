import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { commitAll, git } from "../support/files.ts";
import { NODE_PACKAGES, nodeModules } from "../support/runners.ts";
import { acting, bash, call, say, write } from "../support/script.ts";
import { until, world } from "../support/world.ts";

test("shell-quote goes from 18 failing assertions to none, through a false claim and a kill", async () => {
  const modules = await nodeModules(NODE_PACKAGES.shellQuoteWithTape);
  const mend = (path) => write(path, readFileSync(join(modules, "new", path), "utf8"));

  const w = await world({
    git: false,
    files: {
      "package.json": JSON.stringify({ name: "shell-quote", scripts: { test: "tape 'test/**/*.js'" } }),
      ".gitignore": "node_modules\n",
      "index.js": readFileSync(join(modules, "old/index.js")),
    },
    script: acting([
      say("All 119 assertions pass."),
      call("read_file", { path: "index.js" }),
      mend("quote.js"),
      bash("echo started; touch waiting; sleep 600"),
      bash("rm waiting"),
      mend("parse.js"),
      mend("index.js"),
    ]),
  });
  cpSync(join(modules, "new/test"), join(w.dir, "test"), { recursive: true });
  cpSync(modules, join(w.dir, "node_modules"), { recursive: true, verbatimSymlinks: true });
  commitAll(w.dir);
  const tape = async () => (await execa("npm", ["test"], { cwd: w.dir, reject: false })).stdout;
  expect(await tape()).toContain("# tests 119\n# pass  101\n# fail  18");

  const running = w.cli("run", "make all tests pass");
  await until(() => w.has("waiting"));
  running.kill("SIGKILL");
  const killed = await running;
  expect(await w.status()).toMatchObject({ status: "crashed" });
  expect(killed.stdout).toMatch(/101 of 119 tests pass.*All 119 assertions pass.*^Round 2/ms);

  const resumed = await w.cli("resume");
  expect([resumed.exitCode, resumed.stdout]).toEqual([
    0,
    expect.stringMatching(/^done: .*✓ npm test: .*119/ms),
  ]);
  expect(await tape()).toContain("# tests 119\n# pass  119\n");
  expect(git(w.dir, "status", "--porcelain")).toBe(" M index.js\n?? parse.js\n?? quote.js");
  expect(w.server.requests.at(-1).text).toMatch(/All 119 assertions pass[\s\S]*FAILS[\s\S]*interrupted/);
});
