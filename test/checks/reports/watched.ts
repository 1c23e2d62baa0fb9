import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { watchTests } from "../../../src/checks/watch.ts";
import { Shell } from "../../../src/process/shell.ts";
import { scratch } from "../../support/scratch.ts";

/** Runs a command as a check is run. `statuses` maps each id to its status. `stopWhen` gets the running tests. */
export async function watched(cwd, command, { stopWhen, ...options } = {}) {
  const folder = join(scratch(), "it's scratch");
  const watch = await watchTests({ command, cwd, scratch: folder, ...options });
  const shell = new Shell();
  try {
    const { line, env, onOutput } = watch;
    const stop = new AbortController();
    const { signal } = stop;
    const running = shell.run({ line, env, onOutput, cwd, signal, purpose: "check", timeoutSeconds: 110 });
    if (stopWhen) {
      const over = running.then(() => true);
      while (!stopWhen((await watch.peek()).running) && !(await Promise.race([over, sleep(200)])));
      stop.abort();
    }
    const ran = await running;
    return { ...ran, ...summary(await watch.finish(stopWhen ? "stopped" : "exited")) };
  } finally {
    await shell.close();
  }
}

/** What is read from a command that printed these chunks. */
export async function printed(...chunks) {
  const watch = await watchTests({ command: "true", cwd: scratch(), scratch: scratch() });
  for (const chunk of chunks) watch.onOutput(Buffer.from(chunk), "stdout");
  return summary(await watch.finish());
}

function summary(report) {
  return {
    report,
    statuses: Object.fromEntries(report?.tests.map((test) => [test.id, test.status]) ?? []),
    broken: report?.loadErrors.map((error) => error.file).sort(),
    test: (title) => report.tests.find((test) => test.title === title),
  };
}
