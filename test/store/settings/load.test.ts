import { symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { FileSettings } from "../../../src/schema/settings/unstored.ts";
import { keysNeedingTrust } from "../../../src/store/settings/harmless.ts";
import { loadSettings, trustWarning, userSettings } from "../../../src/store/settings/load.ts";
import { grantTrust, revokeTrust } from "../../../src/store/settings/trust.ts";
import { UsageError } from "../../../src/util/errors.ts";
import { writeFiles } from "../../support/files.ts";
import { scratch } from "../../support/scratch.ts";

const USER = "config/untildone/settings.yaml";
const PROJECT = "project/.untildone.yaml";

afterEach(() => vi.unstubAllEnvs());

function machine(files) {
  const home = scratch({ "project/a.txt": "", ...files });
  vi.stubEnv("XDG_CONFIG_HOME", join(home, "config"));
  vi.stubEnv("UNTILDONE_HOME", join(home, "state"));
  vi.stubEnv("UNTILDONE_MODEL", "");
  vi.stubEnv("OPENAI_BASE_URL", "");
  return { home, dir: join(home, "project") };
}

test("flags beat the environment, which beats the project, which beats the user", async () => {
  const { dir } = machine({ [USER]: "model: user", [PROJECT]: "model: project" });
  const model = async (given = {}) => (await loadSettings(dir, given)).model;
  expect(await model()).toBe("user");
  grantTrust(dir, "model: project");
  expect(await model()).toBe("project");
  vi.stubEnv("UNTILDONE_MODEL", "environment");
  expect(await model({ model: undefined })).toBe("environment");
  expect(await model({ model: "flag" })).toBe("flag");
});

test("rules add up over the layers, and budgets merge by limit", async () => {
  const { dir } = machine({
    [USER]: "deny: bash(rm)\nbudget: { time: 2h, cost: $5 }",
    "project/.untildone.json": '{ "deny": ["read(.env)"], "budget": { "cost": 1 } }',
  });
  expect(await loadSettings(dir, { deny: ["grep"] })).toEqual({ deny: ["bash(rm)", "read(.env)", "grep"] });
  expect((await userSettings(dir)).budget).toEqual({ time: 7200, cost: 1 });
});

test("what only a file can say is never among a run's settings", async () => {
  const { dir } = machine({ [USER]: "providers: { own: { headers: { x-key: abc } } }" });
  expect(await loadSettings(dir, {})).toEqual({});
  expect((await userSettings()).providers.own.headers).toEqual({ "x-key": "abc" });
});

test("trust is for one text in one place, and can be taken back", async () => {
  const { home, dir } = machine({ [PROJECT]: "model: a", "other/.untildone.yaml": "model: a" });
  expect(await trustWarning(dir)).toMatch(/is not trusted.*ignored: model\..*untildone trust/);
  grantTrust(dir, "model: a");
  expect(await trustWarning(dir)).toBeUndefined();
  expect(await userSettings(join(home, "other"))).toEqual({});
  writeFiles(home, { [PROJECT]: "model: b" });
  expect(await trustWarning(dir)).toContain("has changed since you trusted it");
  expect(await userSettings(dir)).toEqual({});
  revokeTrust(dir);
  writeFiles(home, { [PROJECT]: "model: a" });
  expect(await userSettings(dir)).toEqual({});
});

test("an untrusted project may tighten, and never loosen", () => {
  const user = { mode: "ask", sandbox: "on", network: "off", budget: { cost: 5 } };
  const tighter = { mode: "read-only", sandbox: "on", network: "off", budget: { cost: 1, rounds: 3 } };
  const looser = { mode: "auto-edit", sandbox: "auto", network: "on", budget: { cost: 6 } };
  expect(keysNeedingTrust(tighter, user)).toEqual([]);
  expect(keysNeedingTrust(looser, user)).toEqual(Object.keys(looser));
  expect(keysNeedingTrust({ sandbox: "off", budget: { cost: 21 } }, {})).toEqual(["sandbox", "budget"]);
});

test("every other key needs trust, also one that is added later", () => {
  const harmless = ["context_window", "deny", "budget"];
  const keys = [...Object.keys(FileSettings.shape).filter((key) => !harmless.includes(key)), "added_later"];
  expect(keysNeedingTrust(Object.fromEntries(keys.map((key) => [key, "x"])), {})).toEqual(keys);
});

test.for([
  [{ [PROJECT]: "\nmodell: a" }, /^\.untildone\.yaml:2: .*Did you mean "model"/],
  [{ [USER]: "mode: yolo" }, /settings\.yaml:1: .*expected one of read-only, ask/],
  [{ [PROJECT]: "allow: [npm test]" }, /expected TOOL or TOOL\(PATTERN\)/],
  [{ [PROJECT]: "", "project/.untildone.json": "{}" }, /Both .* exist/],
])("a mistake in %j is named", async ([files, message]) => {
  await expect(loadSettings(machine(files).dir, {})).rejects.toThrow(message);
});

test.for([
  ["yaml", "Mode: Auto-Edit\nSandbox: OFF\nNetwork: false\nCommit: yes"],
  ["yaml", "---\nmode: auto-edit\nsandbox: off\nnetwork: off\ncommit: on\n---\n"],
  ["yaml", "```yaml\nmode: auto-edit\nsandbox: no\nnetwork: off\ncommit: true\n```\n"],
  ["json", '{\n// Mine\n"mode": "auto-edit", "sandbox": false, "network": "off", "commit": "true"}'],
])("settings in %s typed as %j read the same", async ([extension, text]) => {
  const { dir } = machine({ [USER.replace("yaml", extension)]: text });
  expect(await userSettings(dir)).toEqual({
    mode: "auto-edit",
    sandbox: "off",
    network: "off",
    commit: true,
  });
});

test("a project's file that breaks later stops no process from reading the user's", async () => {
  const { dir } = machine({ [USER]: "model: a", [PROJECT]: "{{{" });
  expect(await userSettings(dir)).toEqual({ model: "a" });
});

test("a project's file that is a link to elsewhere is not read", async () => {
  const { home, dir } = machine({ "private.yaml": "my_private_key: 1" });
  symlinkSync(join(home, "private.yaml"), join(home, PROJECT));
  await expect(loadSettings(dir, {})).rejects.toThrow("leads outside the workspace");
});

test("any text in a project's file is either read or refused as the user's mistake", async () => {
  const { home, dir } = machine({});
  const words = [
    "mode",
    "deny",
    "budget",
    "providers",
    "__proto__",
    "ask",
    "cost",
    "1",
    "null",
    "&a",
    "*a",
    "<<",
  ];
  const units = fc.constantFrom(...words, ": ", "\n", "  ", "- ", "{", "}", "[", "]", ",", '"', "? ", "!!");
  await fc.assert(
    fc.asyncProperty(fc.string({ unit: units, maxLength: 14 }), async (text) => {
      writeFiles(home, { [PROJECT]: text });
      const result = await loadSettings(dir, {}).catch((error) => error);
      if (result instanceof Error) expect(result).toBeInstanceOf(UsageError);
      else expect(["deny", "mode"]).toEqual(expect.arrayContaining(Object.keys(result)));
    }),
    { seed: 7, numRuns: 500 },
  );
});
