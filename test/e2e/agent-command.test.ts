import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeFiles } from "../support/files.ts";
import { needs } from "../support/programs.ts";
import { acting } from "../support/script.ts";
import { FIX, isAlive, RUN_TINY, TINY, until, world } from "../support/world.ts";

/** A world whose agent is this shell script, which has its prompt in `$prompt` and may keep files in `$kept`. */
async function worldWith(script, options) {
  const made = await world(options);
  const kept = join(made.home, "agent");
  writeFiles(kept, {
    "agent.sh": `kept=${kept}; prompt=$(cat /dev/stdin); printf '%s\\n=====\\n' "$prompt" >> $kept/prompts\n${script}`,
  });
  const readKept = (name) => readFileSync(join(kept, name), "utf8");
  return {
    ...made,
    flags: ["--agent", `cmd:bash ${kept}/agent.sh`, "--sandbox-write", kept],
    readKept,
    prompts: () => readKept("prompts").split("\n=====\n").slice(0, -1),
  };
}

const PLANS = 'case $prompt in *"Make a plan first"*) echo "1. Mend it"; exit;; esac';

test("a command that gets nowhere climbs the ladder, and our own loop can take the run over", async () => {
  const { cli, flags, prompts, server } = await worldWith(`${PLANS}; echo "All is well."`, {
    script: acting([FIX]),
  });
  const stalled = await cli(...RUN_TINY, ...flags, "--deny", "bash(rm *)", "--escalate-model", "other");
  expect(stalled.exitCode, stalled.all).toBe(4);
  expect(stalled.all).toContain(
    "does not report its tokens or cost, so --max-tokens and --max-cost cannot stop it",
  );
  expect(stalled.all).toContain("These do not apply to it: --deny, --escalate-model.");
  expect(stalled.all).toMatch(/asking for a new plan.*fresh context.*nothing left to try/s);
  expect(stalled.all).not.toContain("stronger model");
  // It has no session, so each prompt stands alone.
  for (const prompt of prompts()) expect(prompt).toMatch(/make the answer right.*expected 42, got 41/s);
  expect(prompts()[1]).toContain("- [ ] Mend it");
  expect(server.requests).toEqual([]);

  const resumed = await cli("resume", "--model", "scripted");
  expect(resumed.exitCode, resumed.all).toBe(0);
  expect(server.requests[0].system).toContain("make the answer right");
});

test("an agent drafts checks in the text of its reply, and hears what was wrong with them", async () => {
  const draft = (run) =>
    `printf '%s\\n' '\`\`\`propose_checks' '${JSON.stringify({ checks: [run] })}' '\`\`\`'`;
  const { cli, flags, prompts, events } = await worldWith(
    `case $(grep -c ===== $kept/prompts) in
      1) ${draft("true")};;
      2) ${draft("grep -q hello greeting.txt")};;
      3) echo "1. Write it";;
      *) echo hello > greeting.txt;;
    esac`,
    { files: { "README.md": "A project.\n" } },
  );
  const { exitCode, all } = await cli("run", "greet the world", ...flags);
  expect(exitCode, all).toBe(0);
  expect(prompts()[1]).toMatch(/The result of propose_checks:\n.*pass/s);
  expect((await events()).at(-1).checks_by).toEqual(["model"]);
});

test("a pause ends all that the agent started, and silence is cut short", async () => {
  const { cli, flags, has, readKept } = await worldWith(
    `${PLANS}; test -e $kept/tried && { echo 42 > answer.txt; exit; }
    test -e begun && { touch $kept/tried; sleep 600; }
    setsid sleep 600 & echo $$ $! > $kept/pids; touch begun; wait`,
  );
  const running = cli(...RUN_TINY, ...flags, "--sandbox", "off");
  await until(() => has("begun"));
  await cli("pause");
  expect((await running).exitCode).toBe(130);
  expect(readKept("pids").split(" ").map(Number).filter(isAlive)).toEqual([]);

  const { exitCode, all } = await cli("resume", "--idle-timeout", "2s");
  expect(all).toContain("It was silent for 2s.");
  expect(exitCode, all).toBe(0);
});

test("a read-only conversation can change nothing, and remembers its earlier turns", async (context) => {
  needs(context, "bwrap");
  const { cli, flags, prompts, read } = await worldWith(
    "echo 42 > answer.txt; echo It is $(cat answer.txt).",
  );
  expect((await cli("exec", "What is the answer?", ...flags, "--mode", "read-only")).stdout).toBe(
    "It is 41.",
  );
  const again = await cli("exec", "--continue", "Are you sure?");
  expect(again.stderr).not.toContain("Warning");
  expect(prompts()[1]).toMatch(
    /The user: What is the answer\?\n\nYou: It is 41\.\n\n# Now\n\nAre you sure\?$/,
  );
  expect(read("answer.txt")).toBe(TINY["answer.txt"]);
});

test.each([
  ["cmd:no-such-program", /no-such-program: command not found.* Check the command given to --agent/],
  ["cmd:echo it broke >&2; exit 3", /code 3: it broke\. It has failed 3 times in a row/],
  ["acp:echo Please log in again >&2", /Please log in again\. Sign in to it/],
])("%s fails the run in its own words", async (agent, words) => {
  const { cli } = await world();
  const { exitCode, all } = await cli(...RUN_TINY, "--agent", agent);
  expect(all).toMatch(words);
  expect(exitCode).toBe(1);
});

test("what cannot be had is refused before the start, and the lack of a model offers an installed agent", async () => {
  const { cli, home, env } = await world({ env: { UNTILDONE_MODEL: "" } });
  writeFiles(home, { "bin/pi": "" });
  chmodSync(join(home, "bin/pi"), 0o755);
  env.PATH = join(home, "bin");
  for (const [flags, words] of [
    [[], /No model is set.*an agent that is installed: --agent pi$/],
    [["--agent", "cmd: "], /--agent.*expected codex, claude, pi, acp:COMMAND or cmd:COMMAND/],
    [["--agent", "codex"], /Codex is not installed.*npm install -g @openai\/codex/],
    [["--agent", "pi", "--mode", "ask"], /could not ask you first/],
    [
      ["--agent", "pi", "--mode", "read-only", "--sandbox", "off"],
      /read-only with --agent needs the sandbox/,
    ],
  ]) {
    const { exitCode, stderr } = await cli("exec", "hello", ...flags);
    expect(stderr).toMatch(words);
    expect(exitCode).toBe(2);
  }
});
