// Remakes docs/page.png and docs/report.png: npm run build && npx tsx scripts/page-picture.ts
// The model is a script. The command, its tools, the tests and the page are real.

import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { launchChromium, startServe } from "../test/support/chromium.ts";
import { isolated, untildone } from "../test/support/command.ts";
import { commitAll, removeFolder, writeFiles } from "../test/support/files.ts";
import { call, edit, inOrder, phases, say } from "../test/support/script.ts";
import { scriptedServer } from "../test/support/scripted-server.ts";
import { main, ROOT, Scratch } from "./script.ts";

const UNITS = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };
const PLAN = [
  "Read minutes and hours",
  "Read days and weeks",
  "Add up parts, as in 1h30m",
  "Accept decimals",
];
const THINKING_MS = 600;

const CASES = Object.entries(UNITS).flatMap(([unit, size]) => [
  ...[1, 2, 15, 90, 1.5].map((count) => [`${count}${unit}`, count * size]),
  ...[1, 3].map((count) => [`${count}${unit}30s`, count * size + 30]),
]);
const PROJECT = {
  "package.json": '{ "type": "module", "scripts": { "test": "node --test" } }\n',
  "duration.js": `const UNITS = { s: 1 };

export function seconds(text) {
  const parts = [text.match(/(\\d+)([a-z])/)];
  return parts.reduce((sum, [, count, unit]) => sum + count * UNITS[unit], 0);
}
`,
  "duration.test.js": `import assert from "node:assert";
import test from "node:test";
import { seconds } from "./duration.js";

for (const [text, value] of ${JSON.stringify(CASES)}) test(text, () => assert.equal(seconds(text), value));
`,
};

const planAt = (doing: number) =>
  call("update_plan", {
    steps: PLAN.map((text, at) => ({ text, status: at < doing ? "done" : at === doing ? "doing" : "todo" })),
  });
const change = (before: string, after: string) => edit("duration.js", before, after);
const STEPS = [
  call("read_file", { path: "duration.js" }),
  change("s: 1", "s: 1, m: 60, h: 3600"),
  say("Minutes and hours are in the table."),
  planAt(1),
  change("h: 3600", "h: 3600, d: 86400, w: 604800"),
  say("So are days and weeks."),
  planAt(2),
  change("[text.match(/(\\d+)([a-z])/)]", "[...text.matchAll(/(\\d)([a-z])/g)]"),
  say("Every part is now added up. All tests should pass."),
  change("(\\d)", "(\\d+)"),
  say("I had dropped the `+`, so `15m` was read as `5m`. That is mended."),
  { ...planAt(3), text: "Only the five cases with a **decimal point** still fail." },
  call("grep", { pattern: "matchAll" }),
];
const LAST_STEP = change("(\\d+)", "([\\d.]+)");
const TABLE = call("list_requirements", {
  requirements: [
    { text: "All tests pass", check: "npm test" },
    { text: "One regular expression reads the parts" },
  ],
});

await main(async () => {
  const { folder, workspace } = new Scratch("page");
  writeFiles(workspace, PROJECT);
  commitAll(workspace);
  let goOn = (): void => {};
  const pictured = new Promise<void>((resolve) => (goOn = resolve));
  const script = phases({
    plan: inOrder([planAt(0)], say("")),
    act: inOrder([...STEPS, () => pictured.then(() => LAST_STEP)]),
    review: inOrder([TABLE], say("No concerns.")),
  });
  const model = await scriptedServer((request: unknown) => sleep(THINKING_MS).then(() => script(request)));
  const env = isolated(folder, { UNTILDONE_MODEL: "scripted", OPENAI_BASE_URL: model.url });
  const options = { cwd: workspace, env };
  const run = untildone(["run", "Make all tests pass", "--max-time", "10m", "--max-steps", "100"], options);
  const [{ url, child }, browser] = await Promise.all([startServe(options), launchChromium()]);
  try {
    const page = await browser.newPage({ viewport: { width: 1280, height: 826 } });
    await page.goto(url);
    await page.locator("a.row").click();
    await page.locator(".call", { hasText: "grep" }).waitFor({ timeout: 120_000 });
    await page.getByLabel("Message to the model").fill("Keep it to one regular expression.");
    await page.keyboard.press("Enter");
    await page.locator(".user").waitFor();
    await page.screenshot({ path: join(ROOT, "docs/page.png") });

    goOn();
    await run;
    const report = join(folder, "report.html");
    await untildone(["report", "--html", report], { ...options, reject: true });
    await page.setViewportSize({ width: 960, height: 996 });
    await page.goto(pathToFileURL(report).href);
    await page.screenshot({ path: join(ROOT, "docs/report.png") });
    return 0;
  } finally {
    await browser.close();
    for (const command of [run, child]) command.kill();
    await Promise.all([run, child]);
    model.close();
    removeFolder(folder);
  }
});
