import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { needs } from "../support/programs.ts";
import { scratch } from "../support/scratch.ts";
import { until } from "../support/world.ts";
import { shellIn, sleeper } from "./harness.ts";

function open(list, sandboxed = false) {
  const [cwd, logs] = [scratch(), scratch()];
  const warned = [];
  const services = { list: () => list, logPath: (id) => join(logs, id), warn: (text) => warned.push(text) };
  const { shell, sh } = shellIn(cwd, { services, sandboxed });
  const place = () => ({ cwd, signal: new AbortController().signal });
  const check = (line, { at = place(), hidden = false } = {}) =>
    shell.services.around(at, { hidden }, async () => (await sh(line, { purpose: "check" })).output);
  return { cwd, shell, sh, place, check, warned, log: (id) => readFileSync(join(logs, id), "utf8") };
}

test("services start in order, once for a batch of checks and again for the next", async () => {
  const service = (name) => ({
    name,
    run: `trap 'rm ${name}; exit' TERM; echo ${name} >> starts; touch ${name}; sleep 600 & wait`,
    ready: `test -f ${name}`,
  });
  const { check, place } = open([service("a"), service("b")]);
  const at = place();
  await check("true", { at });
  expect(await check("cat starts", { at })).toEqual({ result: "a\nb\n" });
  expect(await check("cat starts")).toEqual({ result: "a\nb\na\nb\n" });
});

test("a service that never gets ready is reported with what both commands printed", async () => {
  const { check } = open([
    { name: "db", run: "echo booting; sleep 600", ready: "echo refused; false", timeout: 1 },
  ]);
  expect((await check("true")).failure.message).toMatch(/"db".*not ready after 1s.*refused[\s\S]*booting/);
});

test("another server that answers in a service's place does not make a check pass", async () => {
  const run = "until test -f checked; do sleep 0.05; done; rm checked; echo 'address in use'; exit 1";
  const { shell, place, sh, warned } = open([{ name: "web", run, ready: "true" }]);
  const ran = await shell.services.around(place(), {}, async () => {
    await sh("touch checked", { purpose: "check" });
    await until(() => !shell.isBusy);
    await sh("sleep 0.3", { purpose: "check" });
  });
  expect(ran.failure.message).toContain("address in use");
  expect(warned).toEqual([expect.stringContaining("looked ready before it was started")]);
});

test("a server of the model's that has taken a service's place is ended, and the service starts", async () => {
  const serve = (name) =>
    `mkdir port || exit 1; trap 'rm -r port; exit' TERM; echo ${name} > port/owner; sleep 600 & wait`;
  const { sh, check, warned } = open([{ name: "web", run: serve("service"), ready: "test -s port/owner" }]);
  await sh(`(${serve("stray")}) & until test -s port/owner; do sleep 0.05; done`, { purpose: "check" });
  expect([await check("cat port/owner"), warned]).toEqual([{ result: "service\n" }, []]);
});

test("what a hidden check makes a service print is not logged", async () => {
  const run =
    "echo up; touch up; until test -f asked; do sleep 0.05; done; echo secret; touch told; sleep 600";
  const { check, shell, log } = open([{ name: "web", run, ready: "test -f up && sleep 0.3" }]);
  await check("touch asked; until test -f told; do sleep 0.05; done", { hidden: true });
  await shell.close();
  expect(log("service-web")).toBe("up\n");
});

describe.for([false, true])("with the sandbox %s", (sandboxed) => {
  test("a service that makes itself a daemon gets time to shut down, and ends with the run", async (context) => {
    needs(context, "setsid", ...(sandboxed ? ["bwrap"] : []));
    const { line, count } = sleeper();
    const run = `setsid bash -c 'trap "sleep 0.6; touch down; exit" TERM; touch up; ${line} & wait' >/dev/null 2>&1 &`;
    const { check, shell, cwd } = open([{ name: "db", run, ready: "test -f up" }], sandboxed);
    await check("true");
    await until(() => count() === 1);
    await shell.close();
    expect([count(), existsSync(join(cwd, "down"))]).toEqual([0, true]);
  });

  test("endProcesses ends what the model left running, and later commands still run", async (context) => {
    needs(context, "setsid", ...(sandboxed ? ["bwrap"] : []));
    const { line, count } = sleeper();
    const { sh, shell } = open([], sandboxed);
    await sh(`${line} & setsid ${line} & ${sandboxed ? "setsid env -i" : ""} ${line} &`);
    await until(() => count() === 3);
    await shell.endProcesses();
    await until(() => count() === 0);
    expect(await sh("echo on")).toMatchObject({ output: "on\n" });
  });
});
