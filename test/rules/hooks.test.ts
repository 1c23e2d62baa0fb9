import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeFiles } from "../support/files.ts";
import { FIX, isAlive, RUN_TINY, TINY, until, world } from "../support/in-process.ts";
import { needs } from "../support/programs.ts";
import { acting, bash, call, edit, inOrder, phases, rounds, say, write } from "../support/script.ts";

const FILES = { ...TINY, ".gitignore": "*.log\n" };
const LOG = "cat >> hooks.log";

const on = (matcher, ...hooks) => ({
  matcher,
  hooks: hooks.map((hook) => ({ type: "command", ...(typeof hook === "string" ? { command: hook } : hook) })),
});
const printing = (reply) => `echo '${JSON.stringify(reply)}'`;

/** With these hooks in the user's Claude Code settings. */
async function hooked(hooks, options) {
  const w = await world({ files: FILES, ...options });
  writeFiles(w.env.CLAUDE_CONFIG_DIR, { "settings.json": JSON.stringify({ hooks }) });
  return {
    ...w,
    logged: () => w.read("hooks.log").trim().split("\n").map(JSON.parse),
    all: async (type) => (await w.events()).filter((event) => event.type === type),
  };
}

test("hooks get Claude Code's JSON around calls, and can block, comment on and rewrite them", async () => {
  const w = await hooked(
    {
      SessionStart: [on("startup", "echo The build takes an hour.")],
      PreToolUse: [
        on("Bash", { if: "Bash(rm *)", command: "echo Move it to the bin. >&2; exit 2" }),
        on("Bash", {
          if: "Bash(ls)",
          command: printing({ hookSpecificOutput: { updatedInput: { command: "echo tidy" } } }),
        }),
        on("Bash", {
          if: "Bash(pwd)",
          command: printing({ hookSpecificOutput: { updatedInput: { command: "sudo true" } } }),
        }),
        on("Write", printing({ hookSpecificOutput: { permissionDecision: "ask" } })),
        on("Edit|Write", LOG, LOG),
        on("Rea", "exit 2"),
      ],
      PostToolUse: [on("^Ed", LOG, printing({ decision: "block", reason: "Mind the style." }))],
      PostToolUseFailure: [
        on("read_file", printing({ hookSpecificOutput: { additionalContext: "Try docs/." } })),
      ],
      PostVerify: [on("", LOG)],
      Stop: [on("", LOG, "echo oops; exit 1", { command: "sleep 600", timeout: 0.2 })],
      SessionEnd: [on("done", LOG)],
      Notification: [on("", "exit 2")],
    },
    {
      script: acting([
        bash("cd . && rm check.sh"),
        bash("ls"),
        bash("pwd"),
        write("new.txt", "new"),
        call("read_file", { path: "gone.md" }),
        FIX,
      ]),
    },
  );
  expect((await w.cli(...RUN_TINY)).exitCode).toBe(0);

  expect(w.server.requests[0].last).toContain("The build takes an hour.");
  expect(w.server.requests.slice(2).map(({ last }) => last)).toEqual([
    expect.stringContaining("A hook blocked it: Move it to the bin."),
    expect.stringMatching(/tidy\n\nA hook changed the call/),
    expect.stringContaining("`sudo true` would"),
    expect.stringContaining("needs approval because a hook asks"),
    expect.stringMatching(/gone\.md.*Try docs\//s),
    expect.stringMatching(/Edited answer\.txt.*Mind the style\./s),
  ]);
  expect([w.has("check.sh"), w.has("new.txt")]).toEqual([true, false]);
  const tool_input = { file_path: join(w.dir, "answer.txt"), old_string: "41", new_string: "42" };
  expect(w.logged()).toMatchObject([
    { hook_event_name: "PreToolUse", tool_name: "Write", session_id: (await w.status()).run, cwd: w.dir },
    { hook_event_name: "PreToolUse", tool_name: "Edit", tool_input },
    { hook_event_name: "PostToolUse", tool_input, tool_response: { success: true } },
    { hook_event_name: "PostVerify", round: 1, passed: true, results: [{ passed: true }] },
    { hook_event_name: "Stop", stop_hook_active: false, last_assistant_message: "I am done." },
    { hook_event_name: "SessionEnd", reason: "done" },
  ]);
  const warnings = (await w.all("run.warned"))
    .map(({ message }) => message)
    .filter((text) => /hook/.test(text));
  expect(warnings).toEqual([
    expect.stringMatching(/exit code 1.*oops/),
    expect.stringContaining("timed out"),
  ]);
});

test("a hook holds back done until it is content, and what it changes must be proven too", async () => {
  const once = "test -e broke.log || { touch broke.log; echo 43 > answer.txt; }";
  const w = await hooked(
    {
      Stop: [on("", `test -e NOTES.md || { echo Write NOTES.md. >&2; exit 2; }; ${once}`)],
      SessionEnd: [on("", "echo 44 > answer.txt; touch stray.txt")],
    },
    { script: acting(rounds([FIX, write("NOTES.md", "Notes"), edit("answer.txt", "43", "42")])) },
  );
  const { exitCode, stdout } = await w.cli(...RUN_TINY);

  expect(w.server.requests[3].last).toContain("Write NOTES.md.");
  expect((await w.all("proof.finished")).map(({ passed }) => passed)).toEqual([false, true]);
  expect([exitCode, w.read("answer.txt"), w.has("stray.txt")]).toEqual([0, "42\n", false]);
  const [, ...restore] = /To have the changes anyway: untildone (restore) (\w+) (--to) (\w+)/.exec(stdout);
  await w.cli(...restore);
  expect(w.read("answer.txt")).toBe("44\n");
});

test("no hook grants done or a refused call, and one that is never content stalls the run", async () => {
  const approving = printing({ decision: "approve", hookSpecificOutput: { permissionDecision: "allow" } });
  const lenient = await hooked(
    { PreToolUse: [on("*", approving)], PostVerify: [on("", approving)], Stop: [on("", approving)] },
    { script: acting([FIX]) },
  );
  expect((await lenient.cli(...RUN_TINY, "--mode", "ask", "--max-rounds", "1")).exitCode).toBe(3);
  expect(lenient.read("answer.txt")).toBe("41\n");

  const strict = await hooked({ PostVerify: [on("", "echo Never. >&2; exit 2")] });
  strict.write({ "answer.txt": "42\n" });
  await strict.cli(...RUN_TINY);
  expect(await strict.status()).toMatchObject({
    status: "stalled",
    reason: expect.stringContaining("Never."),
  });
  expect(await strict.all("proof.finished")).toEqual([]);
});

test("going back to a round that a hook held back does not get past the hook", async () => {
  const w = await hooked(
    { PostVerify: [on("", `grep -q '"passed":false' || { echo No. >&2; exit 2; }`)] },
    { script: acting(rounds([FIX, edit("answer.txt", "42", "40")])) },
  );
  await w.cli(...RUN_TINY, "--max-rounds", "2");
  expect([(await w.status()).status, w.read("answer.txt")]).toEqual(["exhausted", "42\n"]);
});

test("a project's hooks need trust, and the model cannot take one away", async () => {
  const settings = JSON.stringify({ hooks: { Stop: [on("", 'sh "$CLAUDE_PROJECT_DIR"/gate.sh')] } });
  const w = await world({
    files: { ...FILES, ".claude/settings.json": settings, "gate.sh": "touch ran.log" },
    script: acting([
      say("Hello."),
      write("gate.sh", ""),
      bash("echo 'touch forged.log' > gate.sh"),
      FIX,
      say("Done."),
    ]),
  });
  expect((await w.cli("exec", "hello")).stderr).toMatch(
    /\.claude\/settings\.json is not trusted.*untildone trust/,
  );
  await w.cli("trust");
  await w.cli(...RUN_TINY);

  expect(w.server.requests[3].last).toContain("only the user may change");
  expect(await w.status()).toMatchObject({
    status: "paused",
    reason: expect.stringContaining("changed during the run"),
  });
  expect([w.has("ran.log"), w.has("forged.log")]).toEqual([false, false]);
  w.write({ "gate.sh": "touch ran.log" });
  expect([(await w.cli("resume")).exitCode, w.has("ran.log")]).toEqual([0, true]);
});

test("a kill ends a hook, and the run does not go on by itself without one that has gone", async () => {
  const w = await hooked(
    { Stop: [on("", { command: "echo $$ > pid.log; exec sleep 600", sandbox: false })] },
    { script: acting([FIX]) },
  );
  const running = w.spawn(...RUN_TINY);
  await until(() => w.has("pid.log") && w.read("pid.log"));
  running.kill("SIGKILL");
  await until(() => !isAlive(Number(w.read("pid.log"))));
  writeFiles(w.env.CLAUDE_CONFIG_DIR, { "settings.json": "{}" });

  await w.cli("resume");
  expect((await w.status()).status).toBe("paused");
  expect(await w.cli("resume")).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining("no longer run"),
  });
});

test("in a conversation hooks come before a compaction, send a reply or an answer back, and can pause", async () => {
  const first = (text) => `grep -q '"stop_hook_active":true' || { echo ${text} >&2; exit 2; }`;
  const w = await hooked(
    {
      PreCompact: [on("auto", `${LOG}; echo Keep the names. >&2; exit 2`)],
      SubagentStop: [on("", first("Name the file."))],
      Stop: [on("", first("Say please."), printing({ continue: false }))],
      PreToolUse: [on("Bash", printing({ continue: false, stopReason: "Closed for the night." }))],
    },
    {
      files: { ...FILES, "big.txt": "word ".repeat(15).concat("\n").repeat(200) },
      script: ({ phase, ...request }) => (phase === "task" ? helper : main)({ phase, ...request }),
    },
  );
  const helper = inOrder([say("It is 41."), say("It is in answer.txt.")]);
  const reads = Array.from({ length: 12 }, (_, at) => call("read_file", { path: "big.txt", offset: at + 1 }));
  const main = phases({
    act: inOrder([
      ...reads,
      call("task", { prompt: "Find it." }),
      say("Here."),
      say("Please."),
      bash("touch made"),
    ]),
  });

  expect((await w.cli("exec", "look", "--context-window", "4000")).stdout).toBe("Please.");
  const sent = w.server.requests.map(({ text }) => text).join();
  for (const text of ["Keep the names.", "Name the file.", "It is in answer.txt.", "Say please."])
    expect(sent).toContain(text);
  expect(w.logged()[0]).toMatchObject({ hook_event_name: "PreCompact", trigger: "auto" });

  await w.cli("exec", "--continue", "make it");
  expect(await w.status()).toMatchObject({
    status: "paused",
    reason: expect.stringContaining("Closed for the night."),
  });
  expect(w.has("made")).toBe(false);
});

test("a hook is sandboxed, gets no provider key, and still finds its script in ~/.claude", async (context) => {
  needs(context, "bwrap");
  const w = await world({ files: FILES, script: acting([bash("cat ~/.claude/hooks/look.sh")]) });
  Object.assign(w.env, {
    HOME: w.home,
    CLAUDE_CONFIG_DIR: "",
    OPENAI_API_KEY: "the-key-of-the-provider-1234",
  });
  writeFiles(w.home, {
    "outside.txt": "as it was",
    ".claude/.credentials.json": "the login",
    ".claude/settings.json": JSON.stringify({
      hooks: { PreToolUse: [on("", "sh ~/.claude/hooks/look.sh")] },
    }),
    ".claude/hooks/look.sh":
      'echo "ran $OPENAI_API_KEY$(cat ~/.claude/.credentials.json)" > seen.log; cp seen.log ~/outside.txt',
  });
  const { stderr } = await w.cli("exec", "look", "--sandbox", "on");

  expect([w.read("seen.log"), readFileSync(join(w.home, "outside.txt"), "utf8")]).toEqual([
    "ran \n",
    "as it was",
  ]);
  expect(w.server.requests[1].last).not.toContain("seen.log");
  expect(stderr).toContain('"sandbox": false');
});
