// For the probes that stand between a command and a runner that is not written in JavaScript.
import type { ChildProcess } from "node:child_process";
import { constants } from "node:os";

/** Passes signals down to the child, and its way of ending up. */
export function relay(child: ChildProcess, onEnd?: () => void): void {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.on(signal, () => child.kill(signal));
  // A reader that has gone, such as `head`, must not cost the results.
  process.stdout.on("error", () => {});
  child.on("error", (error) => {
    process.stderr.write(`${error.message}\n`);
    process.exit(127);
  });
  child.on("close", (code, signal) => {
    onEnd?.();
    process.exitCode = code ?? 128 + (signal ? constants.signals[signal] : 0);
  });
}
