import assert from "node:assert/strict";
import { createHash, randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isolated, parseEvents, untildone } from "../support/command.ts";
import { commitAll, makeFolder, removeFolder, writeFiles } from "../support/files.ts";
import { scriptedServer } from "../support/scripted-server.ts";
import { errandModel, FILES, RUN } from "./errand.ts";
import { faultsFrom } from "./provider-faults.ts";

const FAULT_CHANCE = 0.25;

/** The files that the errand leaves when nothing disturbs it. */
export async function undisturbedFiles() {
  return (await pursue({ random: () => 1, kills: 0 })).files;
}

/**
 * Pursues the errand with provider faults and up to `kills` SIGKILLs, and throws unless all went as promised.
 * The seed fixes the faults and the aim of each kill; just where a kill lands also depends on the machine.
 */
export async function trial(seed, kills, expectedFiles, attempts = 1) {
  const { files, ...counts } = await pursue({
    random: randomFrom(seed),
    kills,
    aim: randomFrom(~seed),
    attempts,
  });
  assert.deepEqual(files, expectedFiles, "the files differ from an undisturbed run's");
  return counts;
}

async function pursue({ random, kills, aim, attempts = 1 }) {
  const home = makeFolder();
  const [dir, temp, tag] = [join(home, "project"), join(home, "tmp"), randomUUID()];
  writeFiles(dir, FILES);
  mkdirSync(temp);
  commitAll(dir);
  const models = Array.from({ length: attempts + 1 }, errandModel);
  const faults = faultsFrom(random, FAULT_CHANCE);
  const server = await scriptedServer((request) =>
    faults.answer(request, models[request.attempt ?? 0](request)),
  );
  const env = isolated(home, {
    UNTILDONE_MODEL: "scripted",
    OPENAI_BASE_URL: server.url,
    TMPDIR: temp,
    TRIAL: tag,
  });

  try {
    const killedAfter = [];
    const shown = [];
    for (let events = []; events.at(-1)?.type !== "run.ended"; ) {
      const args = [
        ...(events.length > 0 ? ["resume"] : [...RUN, "--attempts", String(attempts)]),
        "--idle-timeout",
        "1s",
        "--json",
      ];
      const child = untildone(args, { cwd: dir, env });
      if (killedAfter.length < kills) void killSomewhere(child, aim(), aim(), attempts);
      const { signal, exitCode, stdout, stderr } = await child;
      assert.ok(signal === "SIGKILL" || exitCode === 0, `exit ${exitCode}: ${stderr}${stdout.slice(-1500)}`);
      const before = events.length;
      events = journalIn(env.UNTILDONE_HOME);
      if (events.at(-1)?.type !== "run.ended")
        killedAfter.push(events.length > before ? events.at(-1).type : "start-up");
      shown.push(...stdout.split("\n").filter((line) => line.endsWith("}")));
    }
    judge(journalIn(env.UNTILDONE_HOME), shown, readFileSync(join(dir, "log/starts"), "utf8"));
    assert.deepEqual(server.refusals, [], "a request had an invalid history");
    await eventuallyNone(() => [...processesWith(`TRIAL=${tag}`), ...readdirSync(temp)]);
    return { files: filesIn(dir), killedAfter, faults: faults.count };
  } finally {
    server.close();
    removeFolder(home);
  }
}

/** One kill in eight comes during start-up. The rest come 0 to 40 ms after one of the process's first 30 events an attempt. */
async function killSomewhere(child, where, when, attempts) {
  let events = Math.max(0, Math.ceil(((where - 1 / 8) / (7 / 8)) * 30 * attempts));
  if (events === 0) await sleep(when * 300);
  else {
    await new Promise((resolve) =>
      child.stdout.on("data", (chunk) => {
        events -= chunk.toString().split("\n").length - 1;
        if (events <= 0) resolve();
      }),
    );
    // Cubed, because most of the narrow gaps lie just after an event.
    if (when > 0.25) await sleep(when ** 3 * 40);
  }
  child.kill("SIGKILL");
}

function judge(events, shown, starts) {
  assert.equal(events.at(-1).outcome, "done");
  assert.deepEqual(
    events.map(({ seq }) => seq),
    events.map((_, index) => index + 1),
  );
  assert.ok(
    events.filter(({ type }) => type === "round.started").length >= 3,
    "it took fewer than three rounds",
  );
  const stored = events.map((event) => JSON.stringify(event));
  for (const line of shown)
    assert.ok(
      stored.some((whole) => whole.startsWith(line)),
      `shown, and then lost: ${line}`,
    );

  for (const attempt of new Set(events.map((event) => event.attempt)))
    judgeCalls(
      events.filter((event) => event.attempt === attempt),
      starts,
    );
}

function judgeCalls(events, starts) {
  const idsOf = (type) => events.filter((event) => event.type === type).map(({ call }) => call);
  const asked = events.flatMap(({ type, calls }) =>
    type === "reply.received" ? calls.map(({ id }) => id) : [],
  );
  assert.deepEqual(idsOf("tool.finished"), asked, "a call has no result, or two");
  for (const ids of [idsOf("tool.started"), starts.split("\n").filter(Boolean)])
    assert.deepEqual(ids, [...new Set(ids)], "a call was started twice");
}

/** The whole events of the one run that has any. */
function journalIn(state) {
  const runs = existsSync(join(state, "runs")) ? readdirSync(join(state, "runs")) : [];
  return runs
    .map((id) => join(state, "runs", id, "journal.jsonl"))
    .filter(existsSync)
    .map((path) => readFileSync(path, "utf8"))
    .flatMap((text) => parseEvents(text.slice(0, text.lastIndexOf("\n") + 1)));
}

function filesIn(dir) {
  const names = readdirSync(dir).filter((name) => ![".git", ".untildone", "log"].includes(name));
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(dir, name), "utf8")]));
}

/** By a variable of the harness's own, so that it does not rely on the product's mark. Needs Linux. */
export function processesWith(variable) {
  return readdirSync("/proc").filter((pid) => {
    try {
      return /^\d+$/.test(pid) && readFileSync(`/proc/${pid}/environ`, "latin1").includes(variable);
    } catch {
      return false;
    }
  });
}

export async function eventuallyNone(leftovers) {
  for (let tries = 0; tries < 200 && leftovers().length > 0; tries++) await sleep(50);
  assert.deepEqual(leftovers(), [], "processes or temporary folders were left");
}

/** Numbers in [0, 1), the same for the same seed. */
function randomFrom(seed) {
  let drawn = 0;
  return () => createHash("sha256").update(`${seed}:${drawn++}`).digest().readUInt32BE() / 2 ** 32;
}
