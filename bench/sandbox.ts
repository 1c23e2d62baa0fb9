// What the sandbox adds to a command: npx tsx bench/sandbox.ts
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { policyOf } from "../src/phases/permissions/sandbox-policy.ts";
import { Sandbox } from "../src/process/sandbox/sandbox.ts";
import { Shell } from "../src/process/shell.ts";

const COMMANDS = 200;
const PROTECTED = 5000;
const MOST_ADDED_MS = 15;

const workspace = realpathSync(mkdtempSync(join(tmpdir(), "untildone-bench-")));
const tests = Array.from({ length: PROTECTED }, (_, number) => join(workspace, `${number}.test.js`));
for (const path of tests) writeFileSync(path, "");

await report("bash alone", () => once(spawn("bash", ["-c", "true"], { stdio: "ignore" }), "exit"));
const plain = await measure("no sandbox", new Shell());
const medians = [
  await measure("sandbox", sandboxed([])),
  await measure(`sandbox, ${PROTECTED} protected files`, sandboxed(tests)),
];
rmSync(workspace, { recursive: true });

const added = Math.max(...medians) - plain;
console.log(`The sandbox adds ${added.toFixed(1)} ms a command; the limit is ${MOST_ADDED_MS}.`);
process.exitCode = added < MOST_ADDED_MS ? 0 : 1;

function sandboxed(readOnly: string[]): Shell {
  const shell = new Shell({
    openSandbox: (scratch) => Sandbox.open(policyOf({ workspace, settings: {} }), scratch, console.error),
  });
  shell.setReadOnly(readOnly);
  return shell;
}

async function measure(name: string, shell: Shell): Promise<number> {
  const { signal } = new AbortController();
  const median = await report(name, async () => {
    const result = await shell.run({
      line: "true",
      cwd: workspace,
      purpose: "tool",
      timeoutSeconds: 60,
      signal,
    });
    if (result.exitCode !== 0) throw new Error(result.output);
  });
  await shell.close();
  return median;
}

async function report(name: string, command: () => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  while (times.length <= COMMANDS) {
    const startedAt = performance.now();
    await command();
    times.push(performance.now() - startedAt);
  }
  const [first = 0, ...rest] = times;
  const median = rest.sort((a, b) => a - b)[COMMANDS / 2] ?? 0;
  console.log(`${name.padEnd(32)} median ${median.toFixed(1)} ms, first ${first.toFixed(0)} ms`);
  return median;
}
