import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { Ajv2020 } from "ajv/dist/2020.js";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { BatchSpec, JobList } from "../../src/fleet/file/spec.ts";
import { GoalSpec } from "../../src/schema/goal/spec.ts";
import { FileSettings } from "../../src/schema/settings/unstored.ts";
import { METHODS } from "../../src/surfaces/rpc/methods.ts";
import { appServer } from "../support/app-server.ts";
import { ROOT } from "../support/command.ts";
import { acting, bash, say } from "../support/script.ts";
import { FIX, until, world } from "../support/world.ts";

const SOURCES = { goal: GoalSpec, settings: FileSettings, batch: BatchSpec.or(JobList) };

// By the name that a user's program would import.
const ajv = new Ajv2020({ allowUnionTypes: true, validateFormats: false });
for (const name of ["app-server", "event", ...Object.keys(SOURCES)])
  ajv.addSchema(createRequire(import.meta.url)(`untildone/schemas/${name}.json`), name);

function expectValid(schema, value) {
  const errors = ajv.validate(schema, value) ? "" : ajv.errorsText();
  expect(errors, `${schema}: ${JSON.stringify(value)}`).toBe("");
}

function textsIn(folder) {
  const names = readdirSync(join(ROOT, folder), { recursive: true }).filter((name) => name.endsWith(".md"));
  return names.map((name) => readFileSync(join(ROOT, folder, name), "utf8"));
}

test("all that app-server takes and gives over a whole run is as its schema says", async () => {
  const onceWatched = async () => {
    await server.event("request.started");
    return bash("touch no");
  };
  const untilMended = () => (w.read("answer.txt") === "41\n" ? FIX : say("Mended."));
  const w = await world({ script: acting([onceWatched], untilMended) });
  onTestFinished(() => w.cli("pause"));
  const server = appServer(w);
  const called = new Set();
  async function call(method, params) {
    expectValid("app-server#/$defs/request", { jsonrpc: "2.0", id: 1, method, params });
    const result = await server.call(method, params);
    expectValid(`app-server#/$defs/${method}.result`, result);
    called.add(method);
    return result;
  }
  const goal = { objective: "make the answer right", checks: "sh check.sh", budget: { time: "1h" } };
  const { run } = await call("start", { ...goal, settings: { mode: "ask" } });
  await call("subscribe", { run, answers: true });
  const question = (subject) => server.event("approval.requested", (event) => subject.test(event.subject));
  await call("deny", { run, id: (await question(/touch/)).id, reason: "Not that." });
  const { id } = await question(/edit/);
  await call("pause", { run });
  await call("approve", { run, id, always: true });
  await call("say", { run, text: "Go on." });
  await call("resume", { run });
  await until(() => server.notified("idle").some(({ status }) => status === "done"));
  await Promise.all([call("status", { run }), call("list"), call("unsubscribe", { run })]);
  await expect(server.call("status", { run: "zz" })).rejects.toThrow("no run");

  expect([...called].sort()).toEqual(Object.keys(METHODS).sort());
  for (const message of server.messages) expectValid("app-server", message);
  const events = await w.events();
  for (const event of events) expectValid("event", event);
  expect(ajv.validate("event", { ...events.at(-1), outcome: undefined })).toBe(false);
  expect(ajv.validate("app-server", { jsonrpc: "2.0", id: 1, method: "say", params: { run } })).toBe(false);
});

test("every ready goal, and every example in the docs that untildone takes, is valid", () => {
  const yaml = [...textsIn("docs"), ...textsIn("goals")].flatMap((text) =>
    Array.from(text.matchAll(/^(?:```yaml|---)\n(.*?)^(?:```|---)$/gms), ([, example]) => example),
  );
  for (const [name, source] of Object.entries(SOURCES)) {
    const taken = yaml
      .map((text) => parse(text, { logLevel: "silent" }))
      .filter((value) => source.safeParse(value).success);
    expect(taken.length, name).toBeGreaterThan(0);
    for (const value of taken) expectValid(name, value);
  }
});

test.each([
  ["goal", "checks: npm test", true],
  ["goal", "checks: [true, { run: make, timeout: 5m, metric: { at_most: 3 } }]", true],
  ["goal", "{ protect: fixtures/**, budget: { tokens: 5M, cost: 2.5 } }", true],
  ["goal", "chekcs: npm test", false],
  ["goal", "checks: [{ name: types }]", false],
  ["goal", "checks: [7]", false],
  ["settings", "deny: read(.env)", true],
  ["settings", "deny: [read(.env]", false],
  ["settings", "mode: wild", false],
  ["batch", "[{ name: 2024, repo: ../core, goal: goals/tests.md, needs: base }]", true],
  ["batch", "{ budget: { cost: 100 }, jobs: [] }", false],
])("the %s schema and untildone agree on: %s", (name, text, isTaken) => {
  const value = parse(text);
  expect([ajv.validate(name, value), SOURCES[name].safeParse(value).success]).toEqual([isTaken, isTaken]);
});
