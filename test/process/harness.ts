import { readdirSync, readFileSync } from "node:fs";
import { onTestFinished } from "vitest";
import { policyOf } from "../../src/phases/permissions/sandbox-policy.ts";
import { Sandbox } from "../../src/process/sandbox/sandbox.ts";
import { Shell } from "../../src/process/shell.ts";

/** A shell that closes with the test. `sh(line, more)` runs a command of the model's in `workspace`. */
export function shellIn(
  workspace,
  { sandboxed = false, settings = {}, goal = null, passed = [], services } = {},
) {
  const warnings = [];
  const openSandbox = (scratch) =>
    Sandbox.open(policyOf({ workspace, settings, goal }), scratch, (message) => warnings.push(message));
  const shell = new Shell({ passed, services, openSandbox: sandboxed ? openSandbox : undefined });
  onTestFinished(() => shell.close());
  const usual = {
    cwd: workspace,
    purpose: "tool",
    timeoutSeconds: 600,
  };
  return {
    shell,
    warnings,
    sh: (line, more = {}) => shell.run({ ...usual, line, signal: new AbortController().signal, ...more }),
  };
}

/** A `sleep` that can be told from all others, since a process id from inside a sandbox means nothing outside. */
export function sleeper() {
  const seconds = `600.${String(Math.random()).slice(2, 14)}`;
  const pids = () => readdirSync("/proc").filter((pid) => commandOf(pid) === `sleep\0${seconds}\0`);
  onTestFinished(() => {
    for (const pid of pids()) process.kill(Number(pid), "SIGKILL");
  });
  return { line: `sleep ${seconds}`, count: () => pids().length };
}

function commandOf(pid) {
  try {
    return readFileSync(`/proc/${pid}/cmdline`, "utf8");
  } catch {
    return undefined;
  }
}
