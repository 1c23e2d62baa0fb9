import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { world } from "../../support/world.ts";

test.for([
  [["run", "mend it", "--verify", "--detach"], /^untildone: --verify needs a value before --detach/],
  [["run", "fix it", "—max-cost", "3"], /Type it as --max-cost/],
  [["exec", "explain it", "–model", "x"], /Type it as --model/],
  [["exec", "--continue", "hello"], /no conversation .* Leave out --continue/],
  [["init", "nowhere/GOAL.md"], /its folder does not exist/],
  [["/goal", "mend", "it"], /untildone run "/],
  [["restore"], /--to.*\nSee: untildone restore --help/],
])("%j exits 2 and says what to type", async ([args, message]) => {
  expect(await (await world()).cli(...args)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(message),
  });
});

test("a run that is discarded says why once, and does not offer to be resumed", async () => {
  const { all } = await (await world()).cli("run", "mend it", "--verify", "no-such-program");
  expect(all.match(/cannot start/g)).toHaveLength(1);
  expect(all).not.toContain("untildone resume");
});

test("a run's command cannot install the service", async () => {
  const w = await world({ env: { UNTILDONE_MARK_0123456789: "1" } });
  mkdirSync(join(w.env.UNTILDONE_HOME, "runs", "0123456789"), { recursive: true });
  expect((await w.cli("service", "install")).stderr).toContain("Only the user can");
});

test("a Node that is too old is named, with no stack trace", async () => {
  const w = await world({ env: { NODE_OPTIONS: "--require ./old.cjs" } });
  writeFileSync(join(w.dir, "old.cjs"), "delete process.getBuiltinModule;");
  expect(await w.cli("--help")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/^untildone needs Node 20\.19.*$/),
  });
});

test("doctor finds a state folder that cannot be made", async () => {
  const w = await world({ env: { UNTILDONE_HOME: "answer.txt/state" } });
  expect((await w.cli("doctor")).stdout).toMatch(/✗ state .*Set UNTILDONE_HOME/);
});
