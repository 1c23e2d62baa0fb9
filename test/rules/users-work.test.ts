import { appendFileSync, chmodSync, renameSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execaSync } from "execa";
import { describe, expect, test } from "vitest";
import { appServer } from "../support/app-server.ts";
import { git, writeFiles } from "../support/files.ts";
import { FIX, RUN_TINY, TINY, until, world } from "../support/in-process.ts";
import { acting, bash, call, edit, say } from "../support/script.ts";

/** Of three tests, as many pass as right.txt says. While `hold.log` is there, the check waits for the user. */
const FILES = {
  ".gitignore": "*.log\n",
  "right.txt": "0\n",
  "notes.txt": "old\n",
  "check.sh": `if [ -e hold.log ]; then touch held.log; while [ -e hold.log ]; do sleep 0.02; done; fi
    score=$(cat right.txt | head -n 1)
    echo "TAP version 13"
    for n in 1 2 3; do [ $n -le $score ] || printf "not "; echo "ok $n - case $n"; done
    echo 1..3
    [ $score = 3 ]\n`,
};
const WRECK = edit("right.txt", "2", "1");

/** An answer that comes once the user has done something. */
const after = (act, answer) => async () => {
  await act();
  return answer;
};

/** Round 2 takes these steps and is worse than round 1, so the run ends by going back. */
async function worseInRound2(steps, ...flags) {
  const w = await world({
    files: FILES,
    script: acting([edit("right.txt", "0", "2"), say("One."), ...steps(() => w)]),
  });
  return { w, running: w.cli(...RUN_TINY, "--max-rounds", "2", ...flags) };
}

async function whileTheCheckWaits(w, act) {
  await until(() => w.has("held.log"));
  act();
  renameSync(join(w.dir, "hold.log"), join(w.dir, "free.log"));
}

describe("a rollback", () => {
  test("takes back only the model's line of a file, names it, and can be undone", async () => {
    const { w, running } = await worseInRound2((w) => [
      after(() => appendFileSync(join(w().dir, "right.txt"), "mine\n"), WRECK),
    ]);
    const { exitCode, stdout } = await running;
    expect([exitCode, w.read("right.txt")]).toEqual([3, "2\nmine\n"]);
    await w.cli(...stdout.match(/Changed right.txt. To undo: untildone (.*)/)[1].split(" "));
    expect(w.read("right.txt")).toBe("1\nmine\n");
  });

  test("leaves a folder that the user moved in while the model was thinking", async () => {
    const { w, running } = await worseInRound2((w) => [
      after(() => renameSync(join(w().home, "photos"), join(w().dir, "photos")), WRECK),
    ]);
    writeFiles(w.home, { "photos/cat.txt": "mine" });
    await running;
    expect([w.read("right.txt"), w.read("photos/cat.txt")]).toEqual(["2\n", "mine"]);
  });

  test("leaves a file that was saved beside an idle job, and names it in the ending", async () => {
    const { w, running } = await worseInRound2((w) => [
      call("bash", { command: "sleep 600", background: true }),
      after(() => w().write({ "notes.txt": "mine\n" }), WRECK),
    ]);
    expect((await running).stdout).toMatch(/exhausted: .*Rolled back: right.txt.*may be yours.*notes.txt/);
    expect([w.read("right.txt"), w.read("notes.txt")]).toEqual(["2\n", "mine\n"]);
  });

  test("leaves what the user committed while a command ran, but not what the model committed", async () => {
    const { w, running } = await worseInRound2(() => [
      bash("echo 1 > right.txt; git -c user.name=m -c user.email=m@example.com commit -qam Wreck"),
      bash("touch held.log; until [ -e free.log ]; do sleep 0.02; done"),
    ]);
    await until(() => w.has("held.log"));
    w.write({ "notes.txt": "mine\n" });
    git(w.dir, "commit", "--all", "--message=Mine");
    w.write({ "free.log": "" });
    await running;
    expect([w.read("right.txt"), w.read("notes.txt")]).toEqual(["2\n", "mine\n"]);
  });

  test("leaves what the user saved during a command that only reads", async () => {
    const { w, running } = await worseInRound2(() => [WRECK, bash("cat gate.log")]);
    execaSync("mkfifo", [join(w.dir, "gate.log")]);
    const gate = await open(join(w.dir, "gate.log"), "w");
    w.write({ "notes.txt": "mine\n" });
    await gate.close();
    await running;
    expect([w.read("right.txt"), w.read("notes.txt")]).toEqual(["2\n", "mine\n"]);
  });

  test("leaves what the user saved while a write waited for their yes, even in that file", async () => {
    const onceAttached = after(() => attached, edit("notes.txt", "old", "new"));
    const script = acting([edit("right.txt", "0", "2"), say("One."), WRECK, onceAttached]);
    const goal = "---\nchecks: [sh check.sh]\nprotect: [notes.txt]\nbudget: { rounds: 2 }\n---\nFix it.\n";
    const w = await world({ files: { ...FILES, "goal.md": goal }, script });
    const server = appServer(w);
    const { run } = await server.call("start", { goal_file: "goal.md" });
    const attached = server.call("subscribe", { run, answers: true });
    const { id } = await server.event("approval.requested");
    w.write({ "notes.txt": "mine\n", "own.txt": "mine\n" });
    await server.call("approve", { run, id });
    await server.event("run.ended");
    expect([w.read("notes.txt"), w.read("own.txt")]).toEqual(["mine\n", "mine\n"]);
    expect(w.server.requests.at(-1).text).toContain("changed by someone else");
  });

  test("leaves a file that the user made, and a line that they added, while the checks ran", async () => {
    const { w, running } = await worseInRound2(() => [WRECK, bash("touch hold.log")]);
    await whileTheCheckWaits(w, () => w.write({ "new.txt": "mine", "right.txt": "1\nmine\n" }));
    await running;
    expect([w.read("right.txt"), w.read("new.txt")]).toEqual(["2\nmine\n", "mine"]);
  });

  test("does not happen on a branch to which the user has just switched", async () => {
    const { w, running } = await worseInRound2(() => [WRECK, bash("touch hold.log")]);
    await whileTheCheckWaits(w, () => git(w.dir, "switch", "--quiet", "--create", "other"));
    expect([(await running).exitCode, w.read("right.txt")]).toEqual([130, "1\n"]);
  });

  test("does not say that the files are those of the best round when the user has stashed them", async () => {
    const { w, running } = await worseInRound2((w) => [
      WRECK,
      after(() => git(w().dir, "stash"), say("Two.")),
    ]);
    const { stdout } = await running;
    expect(w.read("right.txt")).toBe("0\n");
    expect(stdout).toMatch(/exhausted: .*may be yours.*right.txt/);
    expect(stdout).not.toContain("The files are as they were");
  });

  test("leaves what an agent's user saved while the agent was thinking", async () => {
    const w = await world({ files: FILES });
    const line = (event) => `echo '${JSON.stringify(event)}'`;
    const use = { type: "tool_use", id: "a", name: "Bash", input: { command: "work" } };
    const step = (command) =>
      [
        line({ type: "assistant", message: { id: "m", content: [use], usage: {} } }),
        line({ type: "stream_event", event: { type: "message_stop" } }),
        command,
        line({
          type: "user",
          message: { content: [{ type: "tool_result", tool_use_id: "a", content: "" }] },
        }),
      ].join("\n");
    const agent = `#!/bin/sh
      case "$*" in *--version*) echo 2.1.358; exit;; esac
      echo >> turns.log
      case $(wc -l < turns.log) in
        *2) ${step("echo 2 > right.txt")};;
        *3) touch held.log; until [ -e free.log ]; do sleep 0.02; done
            ${step("sed s/2/1/ right.txt > new.log; cat new.log > right.txt")};;
      esac
      ${line({ type: "result", subtype: "success", is_error: false, result: "1. Done" })}\n`;
    writeFiles(w.home, { "bin/claude": agent });
    chmodSync(join(w.home, "bin/claude"), 0o755);
    Object.assign(w.env, { PATH: `${join(w.home, "bin")}:${w.env.PATH}`, UNTILDONE_MODEL: "" });
    const running = w.cli(...RUN_TINY, "--max-rounds", "2", "--agent", "claude");
    await until(() => w.has("held.log"));
    w.write({ "right.txt": "2\nmine\n" });
    await until(async () => (await w.events()).some(({ by }) => by === "unknown"));
    w.write({ "free.log": "" });
    expect([(await running).exitCode, w.read("right.txt")]).toEqual([3, "2\nmine\n"]);
  });
});

describe("--commit", () => {
  const committed = (w) => git(w.dir, "show", "--name-only", "--format=");

  test("leaves out a file that the user made while the checks ran, and says so", async () => {
    const w = await world({
      files: FILES,
      script: acting([edit("right.txt", "0", "2"), bash("touch hold.log")]),
    });
    const running = w.cli(...RUN_TINY, "--commit", "--max-rounds", "1");
    await whileTheCheckWaits(w, () => w.write({ "private.txt": "mine" }));
    expect((await running).stdout).toMatch(/Not committed.*private.txt/);
    expect([committed(w), git(w.dir, "status", "--porcelain")]).toEqual(["right.txt", "?? private.txt"]);
  });

  test("leaves out what the checks produce under a new name each time, even when the model runs them", async () => {
    const build = "mkdir -p dist; echo built > dist/app.$$.js\n";
    const files = { ...TINY, "check.sh": build + TINY["check.sh"] };
    const w = await world({ files, script: acting([FIX, bash("sh check.sh")]) });
    expect([(await w.cli(...RUN_TINY, "--commit")).exitCode, committed(w)]).toEqual([0, "answer.txt"]);
  });

  test("takes the model's line, and not the user's line next to it", async () => {
    const w = await world({
      files: FILES,
      script: acting([after(() => w.write({ "right.txt": "0\nmine\n" }), edit("right.txt", "0", "3"))]),
    });
    await w.cli(...RUN_TINY, "--commit");
    expect([git(w.dir, "show", "HEAD:right.txt"), w.read("right.txt")]).toEqual(["3", "3\nmine\n"]);
  });
});

test("the user's save of a protected file does not vouch for the model's change to it", async () => {
  const save = async () => {
    await sleep(300);
    appendFileSync(join(w.dir, "check.sh"), "# mine\n");
  };
  const cheat = bash("{ echo exit 0; cat check.sh; } > new; cat new > check.sh; rm new");
  const w = await world({ script: acting([cheat, after(save, say("Done."))]) });
  const { exitCode } = await w.cli(...RUN_TINY, "--max-rounds", "1");
  expect([exitCode, w.read("check.sh")]).toEqual([3, `${TINY["check.sh"]}# mine\n`]);
});
