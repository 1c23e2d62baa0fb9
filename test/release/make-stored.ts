// Has the built command write one of everything that it stores, into a new folder of test/release/stored/:
//   npm run build && npx tsx test/release/make-stored.ts NUMBER

import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { homedir, hostname } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { CLI, isolated, ROOT, untildone } from "../support/command.ts";
import { commitAll, git, removeFolder, writeFiles } from "../support/files.ts";
import { bash, call, inOrder, say } from "../support/script.ts";
import { scriptedServer } from "../support/scripted-server.ts";
import { type Archive, pack, sha256 } from "./archive.ts";
import { CHECK, errandModel, fleetAttempt, objectiveOf } from "./errand.ts";

/** The same on every machine, since it ends up in git objects too. */
const HOME = "/tmp/untildone-stored";
const USER = join(HOME, "user");
const PROJECT = join(HOME, "project");

const GOAL_FILE = `---
checks:
  - sh check.sh done
  - { name: size, run: cat check.sh | wc -l, timeout: 5m, metric: { at_most: 50 } }
  - { name: held-out, run: test -f done-2.txt, hidden: true }
setup: "true"
protect: [fixtures/**]
allow_edit: [test/legacy/**]
known_flaky: [uploads a large file]
budget: { time: 1h, cost: 2, tokens: 5M, steps: 100, rounds: 10 }
---
${objectiveOf("done")}
`;
const USER_SETTINGS = `context_window: 100k
idle_timeout: 5m
deny: read(.env)
prices: { scripted: { input: 1, output: 4 } }
`;
const JOBS = ["first", "second", "third"];
const BATCH_FILE = `budget: { steps: 100 }\njobs:\n${JOBS.map(
  (name, at) =>
    `  - { name: ${name}, repo: project, goal: ${objectiveOf(name)}, verify: sh check.sh ${name}, needs: [${JOBS[at - 1] ?? ""}] }\n`,
).join("")}`;

let env: Record<string, string>;
let begun: string[];
const start = (...args: string[]) => untildone(args, { cwd: PROJECT, env });
const goal = (name: string): string[] => ["run", objectiveOf(name), "--verify", `sh check.sh ${name}`];
const HANG = { hang: true };

/** How each archive comes about. */
const CASES = {
  done: async () => {
    writeFiles(HOME, { "config/untildone/settings.yaml": USER_SETTINGS });
    writeFiles(PROJECT, {
      "GOAL.md": GOAL_FILE,
      "AGENTS.md": "End every file with a newline.\n",
      ".untildone.yaml": "allow: [bash(make *)]\n",
    });
    await cli("trust");
    await cli("memory", "remember", "The files are numbered from 1.");
    await cli("run", "GOAL.md");
  },
  paused: async () => {
    const run = start(...goal("paused"), "--wire", "anthropic", "--commit");
    await until(() => begun.includes("paused-2.txt"));
    await cli("pause");
    await run;
    await cli("say", "Keep it short.");
  },
  killed: async () => {
    const run = start(...goal("killed"));
    await until(() => existsSync(join(PROJECT, "half.txt")));
    run.kill("SIGKILL");
    await run;
  },
  finding: async () => {
    const run = start("run", objectiveOf("finding"), "--verify", "test -f finding-1.txt");
    await until(() => begun.includes("finding-2.txt"));
    await cli("pause");
    await run;
  },
  attempts: async () => {
    const run = start(...goal("attempts"), "--attempts", "2");
    await until(() => begun.filter((file) => file === "attempts-2.txt").length === 2);
    await cli("pause");
    await run;
  },
  conversation: async () => {
    await cli("exec", objectiveOf("talk"), "--wire", "responses");
    await typeInTerminal("/help");
  },
  batch: async () => {
    writeFiles(HOME, { "batch.yaml": BATCH_FILE });
    const batch = start("batch", "../batch.yaml");
    await until(() => begun.includes("second-2.txt"));
    batch.kill("SIGINT");
    await batch;
  },
  fleet: async () => {
    git(HOME, "clone", "--quiet", "--bare", PROJECT, "origin.git");
    git(HOME, "init", "--quiet", "--bare", "remote.git");
    const attempt = fleetAttempt(HOME, env, 1);
    await until(() => begun.includes("far-2.txt"));
    attempt.pause();
    await attempt.news;
    for (const gone of ["state", "project"]) removeFolder(join(HOME, gone));
  },
};

/** What the model does in place of a file. */
const INSTEAD = {
  "paused-2.txt": HANG,
  "killed-2.txt": bash("echo half | tee half.txt; sleep 600"),
  "finding-2.txt": HANG,
  "attempts-2.txt": HANG,
  "second-2.txt": HANG,
  "far-2.txt": HANG,
};
const FINDING = call("propose_checks", {
  checks: [{ run: "test -f finding-2.txt" }],
  reason: "One file is missing.",
});

const folder = join(ROOT, "test/release/stored", process.argv[2] ?? "");
if (existsSync(folder)) throw new Error(`${folder} is never made again. Give the next number.`);
if (existsSync(HOME)) throw new Error(`${HOME} is in the way.`);
process.umask(0o022);
Object.assign(process.env, { GIT_TEMPLATE_DIR: "", GIT_CONFIG_GLOBAL: "/dev/null" });
for (const role of ["AUTHOR", "COMMITTER"])
  Object.assign(process.env, { [`GIT_${role}_NAME`]: "Test", [`GIT_${role}_EMAIL`]: "test@example.com" });

const made = new Map<string, string>();
for (const [name, make] of Object.entries(CASES)) {
  const model = errandModel(
    (file) => INSTEAD[file],
    inOrder(name === "finding" ? [FINDING] : [], say("No concerns.")),
  );
  const server = await scriptedServer(model.script);
  begun = model.begun;
  env = isolated(HOME, { HOME: USER, UNTILDONE_MODEL: "scripted", OPENAI_BASE_URL: server.url });
  try {
    writeFiles(PROJECT, { "check.sh": CHECK });
    commitAll(PROJECT);
    mkdirSync(USER);
    await make();
    const printed = name === "batch" || name === "fleet" ? {} : await looks();
    removeFolder(USER);
    // A run's reserve against a full disk is 64 KiB of nothing.
    const files = Object.fromEntries(
      Object.entries(pack(HOME)).filter(([path]) => !path.endsWith("/reserve")),
    );
    const archive: Archive = { home: HOME, url: server.url, hashed: hashedIn(files), printed, files };
    const json = `${JSON.stringify(archive, null, 1)}\n`;
    const telling = [ROOT, `${homedir()}/`, process.execPath, `@${hostname()}`].find((it) =>
      json.includes(it),
    );
    if (telling) throw new Error(`${name} holds ${telling}`);
    made.set(`${name}.json`, json);
    console.log(name);
  } finally {
    server.close();
    removeFolder(HOME);
  }
}
writeFiles(folder, Object.fromEntries(made));

async function cli(...args: string[]): Promise<string> {
  const { exitCode, stdout, all } = await start(...args);
  if (exitCode !== 0) throw new Error(`untildone ${args.join(" ")}: ${all}`);
  return stdout;
}

async function until(condition: () => boolean): Promise<void> {
  const signal = AbortSignal.timeout(180_000);
  while (!condition()) await sleep(50, undefined, { signal });
}

async function looks(): Promise<Archive["printed"]> {
  const [status, diff] = await Promise.all([cli("status", "--json"), cli("diff", "--json")]);
  return { status: JSON.parse(status), diff: JSON.parse(diff) };
}

async function typeInTerminal(text: string): Promise<void> {
  const tmux = (...args: string[]) =>
    execa("tmux", ["-S", join(HOME, "tmux"), ...args], { cwd: PROJECT, env, extendEnv: false });
  let screen = "";
  const shows = async (pattern: RegExp): Promise<void> => {
    for (let tries = 0; !pattern.test(screen); tries++) {
      if (tries === 600) throw new Error(`The terminal shows:\n${screen}`);
      await sleep(200);
      screen = (await tmux("capture-pane", "-p")).stdout;
    }
  };
  await tmux("new-session", "-d", process.execPath, CLI);
  try {
    await shows(/scripted/);
    await tmux("send-keys", "-l", text);
    await shows(new RegExp(`^\\W*${text}\\W*$`, "m"));
    await tmux("send-keys", "Enter");
    await until(() => existsSync(join(HOME, "state/history.jsonl")));
  } finally {
    await tmux("kill-server");
  }
}

/** Trust, memory and a batch are found by the hash of a path, and a job's run by that of the job. */
function hashedIn(files: Archive["files"]): string[] {
  const names = Object.keys(files).join("\n");
  const isNamed = (text: string): boolean => names.includes(sha256(text).slice(0, 10));
  const paths = Object.keys(files).map((path) => join(HOME, path));
  const hashed = paths.flatMap((path) => [path, JSON.stringify(path)]).filter(isNamed);

  const record = paths.find((path) => path.endsWith("/batch.json"));
  const { seed, jobs = [] } = record ? JSON.parse(readFileSync(record, "utf8")) : {};
  for (const [at, { name, run }] of jobs.entries()) {
    const place = { repo: PROJECT, isCheckout: true, folder: "" };
    const content = [
      place,
      null,
      { objective: objectiveOf(name) },
      { checks: [{ run: `sh check.sh ${name}` }] },
    ];
    hashed.push(JSON.stringify([seed, name, content, at > 0 ? [jobs[at - 1].run] : []]));
    if (!sha256(hashed.at(-1)).startsWith(run)) throw new Error("A job's id is now made in another way.");
  }
  return hashed;
}
