import { expect, test } from "vitest";
import { world } from "../support/in-process.ts";
import { acting, bash, call, inOrder, phases, say, write } from "../support/script.ts";

const FILES = { "greet.sh": "echo hello\n", "check.sh": 'test "$(sh greet.sh)" = hello\n' };
const RUN = ["run", "add a --loud flag", "--verify", "sh check.sh"];
const LOUD = write("greet.sh", 'if [ "$1" = --loud ]; then echo HELLO; else echo hello; fi\n');
const draft = (expected, more = {}) =>
  call("propose_checks", {
    checks: ["sh loud-check.sh"],
    files: [{ path: "loud-check.sh", content: `test "$(sh greet.sh --loud)" = ${expected}\n` }],
    ...more,
  });
const planning = (answers, act) =>
  phases({ plan: inOrder(answers, say("1. Add the flag")), act: inOrder(act) });

test("a green suite is not done while the drafted check fails, and the draft is protected", async () => {
  const w = await world({
    files: FILES,
    script: planning([draft("HELLO")], [say("Done."), write("loud-check.sh", "true"), LOUD]),
  });
  const { exitCode, stdout } = await w.cli(...RUN);
  expect([exitCode, stdout]).toEqual([0, expect.stringContaining("Drafted by the model")]);
  expect(w.read("loud-check.sh")).toContain("HELLO");
  expect((await w.events()).at(-1)).toMatchObject({ checks_by: ["user", "model"], spent: { rounds: 2 } });
});

test("drafts only add: the given check must still pass", async () => {
  const w = await world({
    files: FILES,
    script: planning([draft("HELLO")], [write("greet.sh", "echo HELLO\n")]),
  });
  expect((await w.cli(...RUN, "--max-rounds", "1")).exitCode).toBe(3);
});

test.for([
  ["already passes", draft("hello"), /passes before any work/],
  ["cannot start", call("propose_checks", { checks: ["no-such-runner"] }), /cannot start/],
  ["replaces a file", draft("HELLO", { files: [{ path: "check.sh", content: "false" }] }), /already there/],
  [
    "replaces an ignored file",
    draft("HELLO", { files: [{ path: "mine.local", content: "" }] }),
    /already there/,
  ],
  [
    "is ignored",
    call("propose_checks", { checks: ["false"], files: { "loud-check.sh": "", "new.local": "" } }),
    /ignored by git/,
  ],
  [
    "leaves the workspace",
    draft("HELLO", { files: [{ path: "../out.sh", content: "false" }] }),
    /outside the workspace/,
  ],
])("a draft that %s is refused, and leaves nothing behind", async ([, proposal, why]) => {
  const w = await world({
    files: { ...FILES, ".gitignore": "*.local\n", "mine.local": "mine" },
    script: planning([proposal], []),
  });
  await w.cli(...RUN, "--max-steps", "2");
  expect(w.server.requests[1].last).toMatch(why);
  expect([w.has("loud-check.sh"), w.read("check.sh"), w.read("mine.local")]).toEqual([
    false,
    FILES["check.sh"],
    "mine",
  ]);
});

test("a plan that the budget cuts short is made on resume, drafts and all", async () => {
  const w = await world({
    files: FILES,
    script: planning([call("read_file", { path: "greet.sh" }), draft("HELLO")], [LOUD]),
  });
  expect((await w.cli("run", "add a --loud flag", "--max-steps", "1")).exitCode).toBe(3);
  expect((await w.cli("resume", "--max-steps", "9")).exitCode).toBe(0);
});

test("a plan that fills the context goes on after a compaction, and still drafts", async () => {
  const parts = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12].map((n) => `part${n}.txt`);
  const w = await world({
    files: { ...FILES, ...Object.fromEntries(parts.map((path) => [path, "some words\n".repeat(300)])) },
    script: planning([...parts.map((path) => call("read_file", { path })), draft("HELLO")], [LOUD]),
  });
  expect((await w.cli("run", "add a --loud flag", "--context-window", "6000")).exitCode).toBe(0);
  const entered = (await w.events()).flatMap(({ phase }) => phase ?? []);
  expect(entered.slice(1, 4)).toEqual(["plan", "compact", "plan"]);
});

test("a faulty draft is revised in one call, in mid-round, if it still fails on the starting files", async () => {
  const act = [LOUD, draft("hello", { reason: "Easier." }), draft("HELLO", { reason: "A typo." })];
  const w = await world({ files: FILES, script: planning([draft("HELO")], act) });
  expect((await w.cli(...RUN, "--max-rounds", "1")).exitCode).toBe(0);
  expect(w.server.requests.at(-1).text).toMatch(/passes before any work/);
  expect(
    (await w.events()).filter(({ type }) => type === "checks.drafted").map(({ reason }) => reason),
  ).toEqual([undefined, "A typo."]);
});

test("a draft that is moved leaves no file behind, though its words are in the new one", async () => {
  const content = 'test "$(sh greet.sh --loud)" = HELLO';
  const at = (path) => call("propose_checks", { checks: [`sh ${path}`], files: [{ path, content }] });
  const w = await world({ files: FILES, script: planning([at("spec/loud.sh"), at("test/flag.sh")], []) });
  await w.cli(...RUN, "--max-steps", "2");
  expect([w.has("spec/loud.sh"), w.has("test/flag.sh")]).toEqual([false, true]);
});

test("a draft whose command alone is corrected keeps its files", async () => {
  const plans = [
    draft("HELLO", { checks: ["sh loud-chek.sh || false"] }),
    call("propose_checks", { checks: ["sh loud-check.sh"] }),
  ];
  const w = await world({ files: FILES, script: planning(plans, [LOUD]) });
  expect([(await w.cli(...RUN)).exitCode, w.has("loud-check.sh")]).toEqual([0, true]);
});

test.for([
  ["tests/loud.sh", false],
  ["loud.sh", true],
])(
  "a drafted test at %s is warned of if the project's own command will not find it",
  async ([path, warns]) => {
    const files = {
      ...FILES,
      "tests/plain.sh": FILES["check.sh"],
      "suite.sh":
        'echo TAP version 13; n=0; for t in tests/*; do n=$((n+1)); sh $t || printf "not "; echo "ok $n - $t"; done; echo 1..$n\n',
    };
    const content = 'test "$(sh greet.sh --loud)" = HELLO\n';
    const plans = [call("propose_checks", { checks: [`sh ${path}`], files: [{ path, content }] })];
    const w = await world({ files, script: planning(plans, []) });
    await w.cli("run", "add a --loud flag", "--verify", "sh suite.sh", "--max-steps", "2");
    expect(w.server.requests[1].last).toContain("The checks are added");
    expect(w.server.requests[1].last.includes("sh suite.sh does not find")).toBe(warns);
  },
);

test.for([true, false])("a plan may run commands that change nothing (sandbox: %s)", async (sandbox) => {
  const plans = [bash("cat greet.sh"), bash("touch made")];
  const w = await world({ files: FILES, sandbox, script: planning(plans, []) });
  await w.cli(...RUN, "--max-steps", "3");
  expect(w.server.requests.slice(1).map(({ last }) => last)).toEqual([
    expect.stringContaining("echo hello"),
    expect.stringMatching(/cannot be used while planning|read-only for the commands of a plan/),
  ]);
  expect(w.has("made")).toBe(false);
});

test("the first request says what is in the project, and what the machine and the budget are", async () => {
  const w = await world({ files: { ...FILES, "lib/a.js": "", "index.js": "" }, script: acting([]) });
  await w.cli(...RUN, "--max-steps", "2");
  const [first, second] = w.server.requests;
  expect(first.system).toMatch(
    /Files: check\.sh, greet\.sh, index\.js, lib\/\nGit: branch \w+\nSystem: .*, node \d+\.\d+.*\nBudget: 8h, 2 steps/,
  );
  expect(second.system).toBe(first.system);
});

test("with no test command the run says how to give one, and goes by the draft", async () => {
  const w = await world({ files: FILES, script: planning([draft("HELLO")], [LOUD]) });
  const { exitCode, stdout } = await w.cli("run", "add a --loud flag");
  expect([exitCode, stdout]).toEqual([0, expect.stringMatching(/none found.*--verify/)]);
  expect((await w.events()).at(-1).checks_by).toEqual(["model"]);
});

test("with no check and no draft it is blocked before any work", async () => {
  const w = await world({ files: FILES, script: acting([LOUD]) });
  const { exitCode, stdout } = await w.cli("run", "add a --loud flag");
  expect([exitCode, w.server.requests.length, stdout]).toEqual([
    4,
    1,
    expect.stringMatching(/Next .*--verify/),
  ]);
  expect((await w.cli("resume", "--verify", "sh greet.sh --loud | grep HELLO")).exitCode).toBe(0);
});

test("if the plan takes a green suite for enough, the work is still done first, and the ending warns", async () => {
  const w = await world({ files: FILES, script: acting([LOUD]) });
  const { exitCode, stdout } = await w.cli(...RUN);
  expect([exitCode, stdout]).toEqual([0, expect.stringContaining("already passed at the start")]);
  expect(w.read("greet.sh")).toContain("--loud");
});

test("a test that is known to fail neither makes a draft count nor holds it back", async () => {
  const suite = (name, body) =>
    `import test from "node:test"; import { statSync } from "node:fs"; test("${name}", () => { ${body} });`;
  const drafting = (body) =>
    call("propose_checks", {
      checks: [{ run: "node --test" }],
      files: [{ path: "csv.test.mjs", content: suite("exports", body) }],
    });
  const w = await world({
    files: { "a.test.mjs": suite("needs a printer", "throw 1"), "b.test.mjs": suite("is fine", "") },
    script: planning([drafting(""), drafting('statSync("out.csv")')], [write("out.csv", "")]),
  });
  const flags = ["--verify", "node --test", "--known-failing", "printer", "--max-rounds", "1"];
  const { exitCode, all } = await w.cli("run", "add CSV export", ...flags);
  expect(w.server.requests[1].last).toContain("passes before any work is done");
  expect(exitCode, all).toBe(0);
});
