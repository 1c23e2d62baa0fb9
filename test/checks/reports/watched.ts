import { join } from "node:path";
import { watchTests } from "../../../src/checks/watch.ts";
import { Shell } from "../../../src/process/shell.ts";
import { scratch } from "../../support/scratch.ts";

/** Runs a command as a check is run. `statuses` maps each id to its status. */
export async function watched(cwd, command, options = {}) {
  const folder = join(scratch(), "it's scratch");
  const watch = await watchTests({ command, cwd, scratch: folder, ...options });
  const shell = new Shell();
  try {
    const { line, env, onOutput } = watch;
    const signal = new AbortController().signal;
    const ran = await shell.run({ line, env, onOutput, cwd, signal, purpose: "check", timeoutSeconds: 110 });
    return { ...ran, ...summary(await watch.finish()) };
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
