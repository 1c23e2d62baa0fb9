// Runs the runners' tests against the newest version of each runner that npm or PyPI has: npm run test:newest
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { execa } from "execa";

const NODE = ["vitest", "jest", "mocha", "tape", "@playwright/test"];
const PYTHON = ["pytest", "pytest-xdist", "django"];

const versions: Record<string, string> = {};
for (const name of NODE) versions[name] = (await execa("npm", ["view", name, "version"])).stdout;
for (const name of PYTHON) {
  const { stdout } = await execa("python3", ["-m", "pip", "index", "versions", name]);
  versions[name] = /\((.+)\)/.exec(stdout)?.[1] ?? "";
}
console.log(
  Object.entries(versions)
    .map((pair) => pair.join(" "))
    .join(", "),
);

// The newest runners need a newer Node than our own floor. .ci/install provides it.
const node22 = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "untildone-tests/node22/bin");
const files = ["reports/javascript", "reports/python", "runners/hangs", "runners/results"];
const env = { RUNNER_VERSIONS: JSON.stringify(versions), PATH: [node22, process.env.PATH].join(delimiter) };
await execa("bash", [".ci/install-runners"], { stdio: "inherit", env });
const paths = files.map((file) => `test/checks/${file}.test.ts`);
const tested = await execa("npx", ["vitest", "run", ...paths, ...process.argv.slice(2)], {
  stdio: "inherit",
  reject: false,
  env,
});
process.exitCode = tested.exitCode ?? 1;
