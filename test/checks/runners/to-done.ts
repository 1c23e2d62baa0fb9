import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { commitAll } from "../../support/files.ts";
import { acting, edit } from "../../support/script.ts";
import { world } from "../../support/world.ts";

/** Takes a project from its failing test to `done`, with no check given and a proof in a fresh copy. */
export async function expectDone({ files, source, prepare, commands, actions = [], env, flags = [] }) {
  const w = await world({ files, env, git: false, script: acting([...actions, edit(source, "41", "42")]) });
  await prepare?.(w.dir, w.env);
  commitAll(w.dir);
  const { stdout, all, exitCode } = await w.cli("run", "make all tests pass", ...flags);
  expect(exitCode, all).toBe(0);
  for (const command of commands) expect(stdout).toContain(`${command} (found in the project)`);
  expect(stdout).toContain("✗ ");
  const { run } = await w.status();
  const receipt = JSON.parse(readFileSync(join(w.runFolder(run), "receipt.json"), "utf8"));
  expect(receipt.proof.where, all).toBe("fresh copy");
  for (const { tests } of receipt.results) expect(tests.length).toBeGreaterThan(0);
  return receipt;
}
