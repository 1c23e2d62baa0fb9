import { cpSync, existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { ROOT } from "../support/command.ts";
import { commitAll, git } from "../support/files.ts";
import { scratch } from "../support/scratch.ts";
import { acting, call } from "../support/script.ts";
import { FIX, RUN_TINY, world } from "../support/world.ts";

const SLOW = { timeout: 600_000 };

const PROGRAM = `
import { defineTool, type RunResult, runGoal } from "untildone";
import * as z from "zod";

let total = 0;
const add = defineTool({
  name: "add",
  description: "Add to the total.",
  schema: z.object({ amount: z.number() }),
  run: ({ amount }) => (total += amount),
});
const result: RunResult = await runGoal({ objective: "reach 3", tools: [add], checks: [() => total === 3] }).result;
// @ts-expect-error: there is no such outcome, and types that had fallen back to any would not know.
if (result.outcome === "finished") total = 0;
console.log(result.outcome, total);
`;

// Packing builds, so it works on a copy: other tests are using this checkout's dist/.
function freshClone() {
  const clone = scratch();
  for (const path of git(ROOT, "ls-files", "--cached", "--others", "--exclude-standard", "-z").split("\0")) {
    if (path && existsSync(join(ROOT, path))) cpSync(join(ROOT, path), join(clone, path));
  }
  commitAll(clone);
  return clone;
}

/** As after `npm ci`. */
function installedClone() {
  const clone = freshClone();
  symlinkSync(join(ROOT, "node_modules"), join(clone, "node_modules"));
  return clone;
}

const npm = (cwd, ...args) => asUser(cwd, ["npm", ...args]);

/** Starts a program as a user's shell would, without what `npm test` adds to the environment. */
function asUser(cwd, [program, ...args], variables = {}) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(npm_(?!config_(registry|cafile))|NODE_ENV$)/.test(name),
  );
  const PATH = process.env.PATH.split(":")
    .filter((folder) => !folder.includes("node_modules"))
    .join(":");
  const env = {
    ...Object.fromEntries(inherited),
    PATH,
    npm_config_prefer_offline: "true",
    npm_config_audit: "false",
    ...variables,
  };
  return execa(program, args, { cwd, env, extendEnv: false });
}

/** A ready goal, a search and the lock each need a file that the bundle does not hold. */
async function expectToWork(command) {
  const w = await world({ review: true, script: acting([call("grep", { pattern: "^41" }), FIX]) });
  const { stdout } = await execa(command, ["run", "--goal", "tests-pass", ...RUN_TINY.slice(-2)], {
    cwd: w.dir,
    env: w.env,
    extendEnv: false,
  });
  expect(stdout).toMatch(/^done: /m);
  const [worker, reviewer] = w.server.requests.slice(-2);
  expect([worker.text, reviewer.phase]).toEqual([expect.stringContaining("answer.txt:1:41"), "review"]);
}

test("a global install of a fresh clone gives a working command", SLOW, async () => {
  const prefix = scratch();
  await npm(prefix, "install", "--global", "--prefix", prefix, freshClone());
  await expectToWork(join(prefix, "bin/untildone"));
});

test("the packed tarball gives a working command, and a library with its types", SLOW, async () => {
  const app = scratch({ "package.json": '{"type":"module"}', "main.ts": PROGRAM });
  await npm(installedClone(), "pack", "--pack-destination", app);
  const tarball = readdirSync(app).find((name) => name.endsWith(".tgz"));
  await npm(app, "install", `./${tarball}`, "@types/node@20");
  await expectToWork(join(app, "node_modules/.bin/untildone"));

  const strictly = ["--strict", "--module", "nodenext", "--target", "es2023", "--types", "node"];
  await execa(join(ROOT, "node_modules/.bin/tsc"), [...strictly, "main.ts"], { cwd: app });
  const w = await world({ review: true, script: acting([call("add", { amount: 3 })]) });
  const { stdout } = await execa("node", [join(app, "main.js")], {
    cwd: w.dir,
    env: w.env,
    extendEnv: false,
  });
  expect(stdout).toBe("done 3");
  // A program with its own tools gets no review unless it asks for one.
  expect(w.server.requests.map(({ phase }) => phase)).not.toContain("review");
});

// `npm install --global git+…` hands --global on to the build in its temporary clone, and the two installs collide.
test("the README's install from a git URL gives a working command", SLOW, async () => {
  const [line] = /^npm install .*git\+.*$/m.exec(readFileSync(join(ROOT, "README.md"), "utf8"));
  const prefix = scratch();
  const script = line.replace(/git\+[^)]+/, `git+file://${freshClone()}`);
  await asUser(scratch(), ["sh", "-c", script], { npm_config_prefix: prefix });
  await expectToWork(join(prefix, "bin/untildone"));
});
