import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, expect, test } from "vitest";
import { batchWorld, endOf, filesOn, job } from "../support/batch.ts";
import { parseEvents, ROOT, untildone } from "../support/command.ts";
import { git } from "../support/files.ts";
import { needs } from "../support/programs.ts";
import { scratch } from "../support/scratch.ts";
import { call, write } from "../support/script.ts";
import { gateway, startWorker, TEMPORAL, temporalServer, until } from "../support/temporal.ts";

const SLOW = { timeout: 600_000 };
const MODEL_KEY = "sk-model-0123456789abcdefghijklmn";
const TEMPORAL_KEY = "tk-0123456789ABCDEFghijklmn";

let starting: ReturnType<typeof temporalServer> | undefined;
afterAll(async () => (await starting)?.close());

function server(context) {
  needs(context, TEMPORAL, "openssl");
  starting ??= temporalServer();
  return starting;
}

function journalOn(remote, run) {
  return parseEvents(git(remote, "show", `refs/untildone/runs/${run}:run/journal.jsonl`));
}

/** All that the server has stored of the workflows on a task queue, with the payloads decoded. */
async function historyOn({ ask }, queue, ...flags) {
  const listed = await ask("workflow", "list", "--query", `TaskQueue="${queue}"`, ...flags);
  const histories = listed.map(({ execution }) =>
    ask("workflow", "show", "-w", execution.workflowId, ...flags),
  );
  const decode = (key, value) => (key === "data" ? Buffer.from(value, "base64").toString() : value);
  return JSON.stringify(await Promise.all(histories), decode);
}

test("six jobs on two workers end as six proven branches, though one machine dies", SLOW, async (context) => {
  const temporal = await server(context);
  let victim: { name: string; run: string } | undefined;
  let doomed: Awaited<ReturnType<typeof startWorker>>;
  const w = await batchWorld({
    jobs: [],
    interfere({ name, round, request }) {
      const run = request.headers["x-untildone-run"];
      if (victim || round < 2 || !existsSync(join(doomed.state, "runs", run))) return undefined;
      victim = { name, run };
      return { hang: true };
    },
  });
  const [origin, state] = [w.bare("origin.git"), w.bare("state.git", { isEmpty: true })];
  const names = ["a", "b", "c", "d", "e", "f"];
  w.save(
    names.map((name) =>
      job(name, {
        repo: `file://${origin}`,
        rounds: name < "c" ? 3 : 1,
        needs: name === "f" ? ["a", "b"] : [],
      }),
    ),
    { steps: 200 },
  );
  const fleet = ["--temporal", temporal.address, "--task-queue", "six"];
  const options = { env: { OPENAI_API_KEY: MODEL_KEY } };
  // Alone at first, so that it has a long job whatever the order.
  doomed = await startWorker(w, "doomed", [...fleet, "--jobs", "1"], options);
  const batch = w.batch(
    ...fleet,
    "--state-remote",
    state,
    "--heartbeat-timeout",
    "10s",
    "--json",
    "--jobs",
    "2",
  );
  await until(() => w.begun.length > 0);
  const survivor = await startWorker(w, "survivor", [...fleet, "--jobs", "2"], options);

  await until(() => victim);
  const jobProcess = Number(readFileSync(join(doomed.state, "runs", victim.run, "lock"), "utf8"));
  doomed.child.kill("SIGSTOP");
  process.kill(jobProcess, "SIGKILL");
  doomed.child.kill("SIGKILL");
  await doomed.child;
  const rebooted = { cwd: w.home, env: { ...w.env, UNTILDONE_HOME: doomed.state } };
  expect((await untildone(["resume", "--all"], rebooted)).stdout).toBe("No run has crashed.");
  rmSync(doomed.state, { recursive: true, maxRetries: 10 });

  const end = endOf(await batch);
  expect([(await batch).exitCode, ...Object.values(end.statuses)]).toEqual([0, ...names.map(() => "done")]);
  for (const name of names) {
    const receipt = JSON.parse(git(origin, "show", `untildone/${name}~:.untildone/receipt.json`));
    expect(receipt).toMatchObject({
      run: end.job[name].run,
      tree: git(origin, "rev-parse", `untildone/${name}^{tree}`),
    });
  }
  expect(filesOn(origin, "untildone/f")).toHaveLength(8);
  // Only the round that was in flight was begun twice.
  expect(w.begun.filter((round, at) => w.begun.indexOf(round) < at)).toEqual([`${victim.name}-2`]);
  const events = journalOn(state, victim.run);
  expect(events.filter(({ type }) => type === "verify.finished").map(({ round }) => round)).toEqual([
    1, 2, 3,
  ]);
  expect(events.find(({ type }) => type === "run.moved").workspace).toContain(survivor.state);
  expect(git(origin, "log", "--format=%b", `untildone/${victim.name}`).match(/Untildone-Run/g)).toHaveLength(
    3,
  );
  expect(end.job[victim.name].spent.steps).toBe(8);
  expect(readdirSync(join(survivor.state, "worktrees"))).toEqual([]);

  const history = await historyOn(temporal, "six");
  expect(history).toContain(end.job.f.commit);
  expect(w.server.requests[0].headers.authorization).toContain(MODEL_KEY);
  for (const secret of [MODEL_KEY, "own words", "content-1", "Write the next file"])
    expect(history).not.toContain(secret);
  expect(JSON.stringify(events)).not.toContain(MODEL_KEY);
});

test("a job's attempts take turns to save the rounds that they end together", SLOW, async (context) => {
  const temporal = await server(context);
  const w = await batchWorld({ jobs: [job("race", { rounds: 2, attempts: 3 })] });
  const state = w.bare("state.git", { isEmpty: true });
  const fleet = ["--temporal", temporal.address, "--task-queue", "race"];
  await startWorker(w, "only", fleet);

  const { race } = endOf(await w.batch(...fleet, "--state-remote", state, "--json")).job;
  expect(race.status).toBe("done");
  const ends = journalOn(state, race.run).filter(({ type }) => type === "attempt.ended");
  expect(ends.map(({ outcome }) => outcome).sort()).toEqual(["proven", "stopped", "stopped"]);
});

test("a worker behind TLS and a key that is cut off cannot overwrite its successor", {
  ...SLOW,
}, async (context) => {
  const temporal = await server(context);
  const { promise: late, resolve: answerLate } = withResolvers();
  const { promise: taken, resolve: answerSuccessor } = withResolvers();
  const answers = [late, taken];
  const w = await batchWorld({
    jobs: [job("cut", { rounds: 2 })],
    interfere: ({ round }) => (round === 2 ? answers.shift() : undefined),
  });
  const state = w.bare("state.git", { isEmpty: true });
  const { flags, cut } = await gateway(temporal.address, TEMPORAL_KEY);
  const place = ["--namespace", "night", "--task-queue", "cut"];
  const direct = ["--temporal", temporal.address, ...place];
  const withKey = (key, ...args) =>
    untildone(["worker", ...args], { cwd: w.dir, env: { ...w.env, TEMPORAL_API_KEY: key } });
  expect((await withKey("wrong", ...flags)).stderr).toMatch(/No such key\nCheck TEMPORAL_API_KEY/);
  expect((await withKey(TEMPORAL_KEY, ...flags, "--namespace", "day")).stderr).toContain(
    "has no namespace day",
  );

  const first = await startWorker(w, "first", [...flags, ...place], {
    env: { TEMPORAL_API_KEY: TEMPORAL_KEY },
  });
  const batch = w.batch(...direct, "--state-remote", state, "--heartbeat-timeout", "8s", "--json");
  await until(() => answers.length === 1);
  cut();
  // Stopped, so that it cannot notice by itself and pause the job. Only git stands in the job's way.
  first.child.kill("SIGSTOP");
  await startWorker(w, "second", direct);
  await until(() => answers.length === 0);

  const [run] = readdirSync(join(first.state, "runs"));
  const tip = git(state, "rev-parse", `refs/untildone/runs/${run}`);
  answerLate(write("cut-2.txt", "from the worker that was cut off\n"));
  const stale = () => readFileSync(join(first.state, "runs", run, "journal.jsonl"), "utf8");
  await until(
    () =>
      stale().includes("Another worker has taken the job over") &&
      !existsSync(join(first.state, "worktrees", run)),
  );
  expect(stale()).toContain('"type":"verify.finished","round":2');
  expect([git(state, "rev-parse", `refs/untildone/runs/${run}`), git(w.dir, "branch")]).toEqual([
    tip,
    "* main",
  ]);

  answerSuccessor(undefined);
  expect(endOf(await batch).status).toBe("done");
  expect(git(w.dir, "show", "untildone/cut:cut-2.txt")).toBe("content-2");
  expect(await historyOn(temporal, "cut", "--namespace", "night")).not.toContain(TEMPORAL_KEY);
});

test("a fleet's batch outlives its command and a worker's shutdown, and Ctrl+C pauses it", {
  ...SLOW,
}, async (context) => {
  const temporal = await server(context);
  let hangs = 2;
  const w = await batchWorld({
    jobs: [job("long", { rounds: 2, setup: "echo made > .git-ignored" }), job("stuck")],
    interfere({ name, round }) {
      if (name === "stuck")
        return call("report_blocked", { reason: "A question, in the model's own words." });
      return round === 2 && hangs-- > 0 ? { hang: true } : undefined;
    },
  });
  w.write({
    ".gitignore": ".git-ignored\n",
    "check.sh": `test -f .git-ignored || exit 1\n${w.read("check.sh")}`,
  });
  git(w.dir, "add", ".");
  git(w.dir, "commit", "--message=Need the setup");
  const state = w.bare("state.git", { isEmpty: true });
  const fleet = ["--temporal", temporal.address, "--task-queue", "pause"];
  const start = () => w.batch(...fleet, "--state-remote", state, "--json");

  const killed = start();
  const leaving = await startWorker(w, "leaving", fleet);
  await until(() => hangs === 1);
  killed.kill("SIGKILL");
  await killed;
  expect((await w.batch()).stderr).toContain(`was started with --temporal ${temporal.address}`);
  leaving.child.kill("SIGTERM");
  expect((await leaving.child).exitCode).toBe(0);

  await startWorker(w, "next", fleet);
  const joined = start();
  let printed = "";
  joined.stdout.on("data", (text) => {
    printed += text;
  });
  await until(() => hangs === 0 && printed.includes('"status":"blocked"'));
  joined.kill("SIGINT");
  expect(endOf(await joined).statuses).toEqual({ long: "paused", stuck: "blocked" });
  expect(await temporal.ask("workflow", "list", "--query", 'TaskQueue="pause"')).toHaveLength(1);
  const history = await historyOn(temporal, "pause");
  expect([history.includes("A person is needed."), history.includes("own words")]).toEqual([true, false]);

  const end = endOf(await start());
  expect(end.statuses).toEqual({ long: "done", stuck: "blocked" });
  expect(w.begun.toSorted()).toEqual(["long-1", "long-2", "long-2", "long-2", "stuck-1"]);
  const [, read] = /For all of it: (.*)/.exec(end.job.stuck.reason);
  expect((await execa(read, { shell: true, cwd: w.dir })).stdout).toContain(
    "A question, in the model's own words.",
  );
});

test("without Temporal's packages, or with a wrong flag, a fleet says what to do", async () => {
  const w = await batchWorld({ jobs: [job("a")] });
  const installed = scratch({ "package.json": '{"type":"module"}' });
  cpSync(join(ROOT, "dist"), join(installed, "dist"), { recursive: true });
  mkdirSync(join(installed, "node_modules"));
  symlinkSync(
    join(ROOT, "node_modules/fs-native-extensions"),
    join(installed, "node_modules/fs-native-extensions"),
  );
  const plain = (...args) =>
    execa(process.execPath, [join(installed, "dist/cli.js"), ...args, "--temporal", "127.0.0.1:1"], {
      cwd: w.home,
      env: { ...w.env, NODE_PATH: undefined },
      extendEnv: false,
      reject: false,
    });
  const { peerDependencies, peerDependenciesMeta } = JSON.parse(
    readFileSync(join(ROOT, "package.json"), "utf8"),
  );
  const peers = Object.entries(peerDependencies).map(([name, range]) => `"${name}@${range}"`);
  expect(await plain("worker")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining(peers.join(" ")),
  });
  expect((await plain("batch", "batch.yaml")).stderr).toMatch(
    /npm install --global "@temporalio\/client@[^"]*"$/,
  );
  for (const name of Object.keys(peerDependencies)) expect(peerDependenciesMeta[name].optional).toBe(true);

  for (const [flags, advice] of [
    [["--temporal", "http://127.0.0.1:1"], "expected the server's HOST:PORT"],
    [["--temporal", "127.0.0.1:1"], "Name it: --state-remote URL"],
    [["--temporal", "127.0.0.1:1", "--state-remote", "nowhere"], "--state-remote: git ls-remote failed"],
    [["--state-remote", "."], "need its server"],
  ])
    expect(await w.batch(...flags)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(advice) });

  const leaking = ["--temporal", "127.0.0.1:1", "--state-remote", w.dir, "--agent", `cmd:x ${MODEL_KEY}`];
  const env = { ...w.env, OPENAI_API_KEY: MODEL_KEY };
  expect((await untildone(["batch", "batch.yaml", ...leaking], { cwd: w.home, env })).stderr).toContain(
    "hold [masked secret OPENAI_API_KEY], which Temporal would store",
  );
});

function withResolvers() {
  let resolve: (value: unknown) => void;
  const promise = new Promise((given) => {
    resolve = given;
  });
  return { promise, resolve };
}
