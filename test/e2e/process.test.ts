import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findProgram } from "../../src/process/sandbox/programs.ts";
import { sleeper } from "../process/harness.ts";
import { untildone } from "../support/command.ts";
import { needs } from "../support/programs.ts";
import { scratch } from "../support/scratch.ts";
import { acting, bash, call } from "../support/script.ts";
import { FIX, RUN_TINY, TINY, until, world } from "../support/world.ts";

const job = (command) => call("bash", { command, background: true });
const onJob =
  (line, more = {}) =>
  (request) => {
    const [, id] = /job (\d+) is running/.exec(JSON.stringify(request));
    return call("bash", { command: line.replace("ID", id), ...more });
  };
const ofType = (events, wanted) => events.filter(({ type }) => type === wanted);
const results = (events) => ofType(events, "tool.finished").map(({ text }) => text);
const warnings = (events) => ofType(events, "run.warned").map(({ message }) => message);

/** Our children other than commands: the reaper, and the sandbox's keeper. */
const childrenOf = (pid) =>
  readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").split(" ").filter(Boolean);

/** A PATH with what a run needs, but no bubblewrap. */
function pathWithoutBubblewrap() {
  const folder = scratch();
  for (const name of ["git", "sh", "cat"]) symlinkSync(findProgram(name), join(folder, name));
  return folder;
}

test.for([
  ["SIGKILL", "off"],
  ["SIGKILL", "on"],
  ["SIGTERM", "off"],
  ["SIGTERM", "on"],
])(
  "after %s with the sandbox %s, no process or temporary folder is left",
  async ([signal, sandbox], context) => {
    needs(context, "setsid", "bwrap");
    const [child, TMPDIR] = [sleeper(), scratch()];
    const workers = `trap '' TERM; setsid ${child.line} & env -i ${child.line} & ${child.line}`;
    const script = acting([job(child.line), bash(`setsid ${child.line} &`), bash(workers), FIX]);
    const { cli, events } = await world({ script, env: { TMPDIR } });
    const run = cli(...RUN_TINY, "--sandbox", sandbox);
    await until(() => child.count() === 5);
    expect(readdirSync(TMPDIR)).not.toEqual([]);
    run.kill(signal);
    await run;
    await until(() => child.count() === 0 && readdirSync(TMPDIR).length === 0);

    expect((await cli("resume")).exitCode).toBe(0);
    const told = ofType(await events(), "message.added").filter(({ text }) => text.includes("jobs are gone"));
    expect(told).toMatchObject([{ text: expect.stringContaining(child.line) }]);
    expect(readdirSync(TMPDIR)).toEqual([]);
  },
);

test("if the reaper is killed too, the resume clears up, and spares another run's processes", async (context) => {
  needs(context, "setsid");
  const [ours, theirs, TMPDIR] = [sleeper(), sleeper(), scratch()];
  const other = await world({ script: acting([bash(theirs.line)]) });
  other.cli(...RUN_TINY, "--sandbox", "off");
  const { cli, status } = await world({
    script: acting([bash(`setsid -w ${ours.line}`), FIX]),
    env: { TMPDIR },
  });
  const run = cli(...RUN_TINY, "--sandbox", "off");
  await until(() => ours.count() === 1 && theirs.count() === 1);

  const { pid } = await status();
  process.kill(pid, "SIGSTOP");
  for (const child of childrenOf(pid)) process.kill(Number(child), "SIGKILL");
  process.kill(pid, "SIGKILL");
  await run;
  expect(ours.count()).toBe(1);

  expect((await cli("resume")).exitCode).toBe(0);
  expect([ours.count(), theirs.count(), readdirSync(TMPDIR)]).toEqual([0, 1, []]);
});

test("the model reads a background job, waits for it, and gets each line once", async () => {
  const script = acting([
    job("echo one; until test -e go; do sleep 0.02; done; echo two; exit 3"),
    onJob("job wait ID", { timeout_s: 0.05 }),
    onJob("touch go; job wait ID"),
    bash("touch go"),
    onJob("job wait ID"),
    bash("job read 99999"),
    FIX,
  ]);
  const { cli, events } = await world({ script });
  expect((await cli(...RUN_TINY)).exitCode).toBe(0);
  const [started, waited, mixed, , ended, unknown] = results(await events());
  expect(waited).toMatch(/^job \d+ is running/);
  expect(mixed).toContain("Nothing was run");
  expect(ended).toMatch(/^job \d+ ended: exit code 3\n/);
  expect([started, waited, ended].join("\n").match(/^(one|two)$/gm)).toEqual(["one", "two"]);
  expect(unknown).toContain("no job 99999");
});

test("the model stops a job, also one that put itself in the background", async () => {
  const child = sleeper();
  const counts = [];
  const stop = async (request) => {
    await until(() => child.count() === 1);
    return onJob("job stop ID")(request);
  };
  const count = () => counts.push(child.count()) && FIX;
  const { cli, events } = await world({ script: acting([job(`${child.line} &`), stop, count]) });
  expect((await cli(...RUN_TINY)).exitCode).toBe(0);
  expect(results(await events())[1]).toMatch(/^job \d+ was stopped/);
  expect(counts).toEqual([0]);
});

test("by default the sandbox holds, and the model and the user learn what would allow a write", async (context) => {
  needs(context, "bwrap");
  const outside = bash("touch ../outside");
  const { cli, events, home } = await world({ script: acting([outside, outside, FIX]) });
  const { exitCode, all } = await cli(...RUN_TINY);
  expect(exitCode).toBe(0);
  expect(existsSync(join(home, "outside"))).toBe(false);
  expect(all.split(`--sandbox-write ${home}`)).toHaveLength(2);
  expect(results(await events())[1]).toContain(`--sandbox-write ${home}`);
});

test("no command or check in the sandbox finds a provider key, in its environment or in /proc", async (context) => {
  needs(context, "bwrap");
  const search = "cat /proc/*/environ 2>/dev/null | tr '\\0' '\\n' | grep -c 'q7Zr2LmX9[v]' >> counts";
  const { cli, read } = await world({
    files: { ...TINY, ".gitignore": "counts\n", "check.sh": `${search}\n${TINY["check.sh"]}` },
    script: acting([bash(search), FIX]),
    env: { OPENAI_API_KEY: "sk-q7Zr2LmX9v", ANTHROPIC_API_KEY: "sk-ant-q7Zr2LmX9v" },
  });
  expect((await cli(...RUN_TINY)).exitCode).toBe(0);
  expect(read("counts")).toMatch(/^(0\n){3,}$/);
});

test("without bubblewrap, auto says once that the run is not sandboxed, and how to get it", async () => {
  const script = acting([bash("true"), bash("true"), FIX]);
  const { cli, events } = await world({ script, env: { PATH: pathWithoutBubblewrap() } });
  expect((await cli(...RUN_TINY)).exitCode).toBe(0);
  expect(
    warnings(await events()).filter((message) => /not sandboxed.*install bubblewrap/.test(message)),
  ).toHaveLength(1);
});

test.each([
  ["--sandbox on", "install bubblewrap"],
  ["--network off", "install bubblewrap"],
  ["--network off --sandbox off", "--network off needs the sandbox"],
  ["--sandbox yes", "expected auto, on or off"],
  ["--pass-env OPENAI_API_KEY", "no command gets"],
])("without bubblewrap, %s is refused before a run starts", async (flags, why) => {
  const { cli } = await world({ env: { PATH: pathWithoutBubblewrap() } });
  const refused = await cli(...RUN_TINY, "--json", ...flags.split(" "));
  expect(refused).toMatchObject({ exitCode: 2, stdout: "", stderr: expect.stringContaining(why) });
});

test("a run that was sandboxed does not go on without it, unless the user says so", async (context) => {
  needs(context, "bwrap");
  const { cli, dir, env } = await world({ script: acting([bash("true"), FIX]) });
  expect((await cli(...RUN_TINY, "--max-steps", "2")).exitCode).toBe(3);
  const options = { cwd: dir, env: { ...env, PATH: pathWithoutBubblewrap() } };
  const refused = await untildone(["resume", "--max-steps", "20"], options);
  expect(refused).toMatchObject({ exitCode: 2, all: expect.stringContaining("--sandbox off") });
  expect((await untildone(["resume", "--sandbox", "off"], options)).exitCode).toBe(0);
});

test("a reaper that somebody kills is replaced", async () => {
  const child = sleeper();
  const { cli, status } = await world({ script: acting([bash(child.line)]) });
  cli(...RUN_TINY, "--sandbox", "off");
  await until(() => child.count() === 1);
  const { pid } = await status();
  const reaper = () =>
    childrenOf(pid).find((other) => readFileSync(`/proc/${other}/cmdline`, "utf8").includes("$SCRIPT"));
  const first = reaper();
  process.kill(Number(first), "SIGKILL");
  await until(() => !childrenOf(pid).includes(first) && reaper());
  process.kill(pid, "SIGKILL");
  await until(() => child.count() === 0);
});
