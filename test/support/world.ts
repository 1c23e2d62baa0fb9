import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { isolated, parseEvents, untildone } from "./command.ts";
import { commitAll, writeFiles } from "./files.ts";
import { scratch } from "./scratch.ts";
import { acting, edit } from "./script.ts";
import { scriptedServer } from "./scripted-server.ts";

/** A project whose one check, `sh check.sh`, fails until `FIX` is made. It costs milliseconds. */
export const TINY = {
  "answer.txt": "41\n",
  "check.sh": 'test "$(cat answer.txt)" = 42 || { echo "expected 42, got $(cat answer.txt)"; exit 1; }\n',
};
export const FIX = edit("answer.txt", "41", "42");
export const RUN_TINY = ["run", "make the answer right", "--verify", "sh check.sh"];

/**
 * A project, a scripted model and a state folder, for driving the built command. The test fails
 * if the server had to refuse a request, unless `mayRefuse` is set. For a test of a rule, use in-process.ts.
 * The user's settings turn the review off, unless `review` is set: then it is left to its default.
 */
export async function world({
  files = TINY,
  script = acting([]),
  git = true,
  env = {},
  mayRefuse = false,
  review = false,
  start = untildone,
  ...serverOptions
} = {}) {
  const home = scratch();
  const dir = join(home, "project");
  writeFiles(dir, files);
  if (git) commitAll(dir);
  const server = await scriptedServer(script, serverOptions);
  const environment = isolated(home, { UNTILDONE_MODEL: "scripted", OPENAI_BASE_URL: server.url, ...env });
  let saved = review ? {} : { review: false };
  const settings = (more) => {
    saved = { ...saved, ...more };
    writeFiles(environment.XDG_CONFIG_HOME, { "untildone/settings.yaml": JSON.stringify(saved) });
  };
  if (!review) settings({});
  const children = [];
  onTestFinished(async () => {
    for (const child of children) child.kill(child.pid ? "SIGKILL" : "SIGTERM");
    await Promise.allSettled(children);
    server.close();
    if (!mayRefuse) expect(server.refusals).toEqual([]);
  });

  const commandBy =
    (starter) =>
    (...args) => {
      const child = starter(args, { cwd: dir, env: environment });
      children.push(child);
      return child;
    };
  const cli = commandBy(start);
  return {
    home,
    dir,
    server,
    env: environment,
    cli,
    /** Adds to the user's settings. */
    settings,
    /** Always the built command, in a process of its own. */
    spawn: commandBy(untildone),
    status: async (...args) => JSON.parse((await cli("status", "--json", ...args)).stdout),
    events: async (...args) => parseEvents((await cli("log", "--json", ...args)).stdout),
    runFolder: (id) => join(environment.UNTILDONE_HOME, "runs", id),
    read: (path) => readFileSync(join(dir, path), "utf8"),
    has: (path) => existsSync(join(dir, path)),
    write: (files) => writeFiles(dir, files),
  };
}

export function until(condition) {
  return vi.waitUntil(condition, { timeout: 60_000, interval: 20 });
}

/** Zombies do not count: in a container, nobody may be there to reap them. */
export function isAlive(pid) {
  try {
    process.kill(pid, 0);
    return !existsSync("/proc/self") || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}
