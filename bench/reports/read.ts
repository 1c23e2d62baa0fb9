// Puts ./sample where a command would have left it, and measures reading it.
import { copyFileSync, createReadStream, mkdirSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { watchTests } from "../../src/checks/watch.ts";

const [goesTo = ""] = process.argv.slice(2);
const report = goesTo === "junit.xml" ? goesTo : undefined;
const command = goesTo.includes("surefire") ? "mvn test" : "make";
const watch = await watchTests({ command, cwd: process.cwd(), scratch: resolve("scratch"), report });
if (goesTo !== "stdout") {
  // A report must be newer than the start, by a clock that ticks coarsely.
  await sleep(20);
  mkdirSync(dirname(goesTo), { recursive: true });
  copyFileSync("sample", goesTo);
}

const started = performance.now();
const used = process.cpuUsage();
if (goesTo === "stdout")
  for await (const chunk of createReadStream("sample")) watch.onOutput(chunk, "stdout");
const tests = (await watch.finish())?.tests ?? [];
console.log(
  JSON.stringify({
    seconds: (performance.now() - started) / 1000,
    cpuSeconds: Object.values(process.cpuUsage(used)).reduce((a, b) => a + b) / 1e6,
    megabytes: process.resourceUsage().maxRSS / 1024,
    tests: tests.length,
    failed: tests.filter((test) => test.status === "failed").length,
  }),
);
