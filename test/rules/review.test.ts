import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { simulatedClock } from "../support/clock.ts";
import { git, writeFiles } from "../support/files.ts";
import { FIX, isAlive, RUN_TINY, TINY, until, world } from "../support/in-process.ts";
import { bash, call, inOrder, phases, say, write } from "../support/script.ts";

const RUN = ["run", "make the answer right, and document it", "--verify", "sh check.sh"];
const DONE = say("I am done, WORKER-WORDS.");
const DOCS = write("README.md", "The answer is 42.\n");
const CONTENT = say("No concerns.");
const finding = (name, content, reason = `${name} is missing`) =>
  call("propose_checks", { checks: [`sh ${name}.sh`], files: [{ path: `${name}.sh`, content }], reason });
const NO_DOCS = finding("docs", "grep -q 42 README.md\n", "The README does not give the answer.");
const WRONG = finding("wrong", 'test "$(cat answer.txt)" = 43\n');
const DISPUTE = call("report_blocked", { reason: "43 contradicts the user's check." });

/** A worker and a reviewer that each give their answers in order, and then stop. */
const reviewed = ({ act, review = [], rest = CONTENT, ...options }) =>
  world({
    review: true,
    script: phases({ act: inOrder(act, DONE), review: inOrder(review, rest) }),
    ...options,
  });
const requestsOf = (w, phase) => w.server.requests.filter((request) => request.phase === phase);
const eventsOf = async (w, type) => (await w.events()).filter((event) => event.type === type);

const receiptOf = async (w) =>
  JSON.parse(readFileSync(`${w.runFolder((await w.status()).run)}/receipt.json`, "utf8"));

describe("a review", () => {
  test("comes between verify and prove, in a fresh context that has the facts and none of the worker's words", async () => {
    const w = await reviewed({
      files: { ...TINY, "AGENTS.md": "Answers end in a newline.\n" },
      act: [{ text: "WORKER-WORDS", calls: FIX.calls }],
    });
    expect((await w.cli(...RUN)).exitCode).toBe(0);
    const entered = (await eventsOf(w, "phase.started")).map(({ phase }) => phase);
    expect(entered.slice(-3)).toEqual(["verify", "review", "prove"]);

    const [request, ...more] = requestsOf(w, "review");
    expect(more).toEqual([]);
    for (const fact of ["and document it", "Answers end in a newline", "-41\n+42", "PASSES: sh check.sh"])
      expect(request.text).toContain(fact);
    expect(request.text).not.toContain("WORKER-WORDS");
    const tools = request.body.tools.map((tool) => tool.function.name);
    expect(tools).toEqual(
      expect.arrayContaining(["read_file", "bash", "propose_checks", "allow_test_changes"]),
    );
    expect(tools.filter((name) => ["write", "edit", "task"].includes(name))).toEqual([]);
    expect((await w.status()).spent.steps).toBe(w.server.requests.length);
  });

  test("works in a copy, which goes when it ends, with all that it started", async () => {
    let left = () => true;
    const w = await reviewed({
      act: [FIX],
      review: [
        call("bash", { command: "echo 0 > answer.txt; echo $$ $PWD; sleep 300", background: true }),
        ({ last }) => {
          const [, pid, copy] = /(\d+) (\/\S+)/.exec(last);
          left = () => isAlive(pid) || existsSync(copy);
          return left() ? NO_DOCS : CONTENT;
        },
      ],
    });
    await w.cli(...RUN, "--max-rounds", "1");
    expect([w.has("docs.sh"), left(), w.read("answer.txt")]).toEqual([true, false, "42\n"]);
  });

  test("never sees a hidden check, or what a rule denies", async () => {
    const goal = "---\nchecks:\n  - sh check.sh\n  - { run: sh secret.sh, hidden: true }\n---\nFix it.\n";
    const w = await reviewed({
      files: {
        ...TINY,
        "goal.md": goal,
        "secret.sh": "grep -q 42 answer.txt # HIDDEN-CASE\n",
        "a.key": "KEY-TEXT",
      },
      act: [FIX],
      review: [
        bash("cat *.sh *.md; git status --short; git diff HEAD"),
        call("grep", { pattern: "-" }),
        call("read_file", { path: "a.key" }),
        call("propose_checks", { checks: ["! grep CASE *.sh"] }),
      ],
    });
    expect((await w.cli("run", "goal.md", "--deny", "read(a.key)")).exitCode).toBe(0);
    const { text } = requestsOf(w, "review").at(-1);
    expect(text).toContain("expected 42");
    expect(text).not.toMatch(/HIDDEN-CASE|secret\.sh|KEY-TEXT/);
  });

  test("is left out with --no-review, and given to another model with --review-model", async () => {
    const off = await reviewed({ act: [FIX] });
    expect((await off.cli(...RUN_TINY, "--no-review")).exitCode).toBe(0);
    expect(requestsOf(off, "review")).toEqual([]);

    const w = await reviewed({ act: [FIX, DONE, DOCS], review: [NO_DOCS] });
    expect((await w.cli(...RUN, "--review-model", "judge")).exitCode).toBe(0);
    const models = new Set(w.server.requests.map(({ phase, body }) => `${phase}: ${body.model}`));
    expect([...models]).toEqual(["plan: scripted", "act: scripted", "review: judge"]);
    expect((await w.status()).model).toBe("scripted");
  });

  test("is not held for a goal file whose checks pass at the start", async () => {
    const w = await reviewed({ files: { "goal.md": "---\nchecks: [exit 0]\n---\nKeep it so.\n" }, act: [] });
    expect([(await w.cli("run", "goal.md")).exitCode, w.server.requests]).toEqual([0, []]);
  });

  test("that never stops is ended at its step limit, and holds nothing up", async () => {
    const w = await reviewed({ act: [FIX], rest: call("read_file", { path: "answer.txt" }) });
    expect((await w.cli(...RUN)).exitCode).toBe(0);
    const requests = requestsOf(w, "review");
    expect((await receiptOf(w)).review.status).toBe("out of steps");
    expect([requests.length, requests.at(-1).last]).toEqual([30, expect.stringContaining("1 step left")]);
  });

  test("goes on after a kill, with what it had found", async () => {
    const w = await reviewed({ act: [FIX, DONE, DOCS], review: [NO_DOCS, { hang: true }] });
    const first = w.spawn(...RUN);
    await until(() => requestsOf(w, "review").length === 2);
    first.kill("SIGKILL");
    await first;
    expect((await w.cli("resume")).exitCode).toBe(0);
    expect(requestsOf(w, "review")[2].text).toContain("These are now findings");
    expect((await eventsOf(w, "review.finished")).map(({ found }) => found)).toEqual([["sh docs.sh"], []]);
  });

  test("goes on after its context is compacted, with its job put back", async () => {
    const parts = Array.from({ length: 12 }, (_, n) => `part${n}.txt`);
    const read = inOrder([...parts.map((path) => call("read_file", { path })), NO_DOCS], CONTENT);
    const w = await reviewed({
      files: { ...TINY, ...Object.fromEntries(parts.map((path) => [path, "some words\n".repeat(300)])) },
      act: [FIX, DONE, DOCS],
      rest: (request) =>
        request.last.includes("context is nearly full") ? say("I read some parts.") : read(request),
    });
    expect([(await w.cli(...RUN, "--context-window", "6000")).exitCode, w.has("README.md")]).toEqual([
      0,
      true,
    ]);
    expect((await w.events()).filter(({ type }) => type.startsWith("context."))[0].thread).toBe("review");
    for (const { text } of requestsOf(w, "review")) expect(text).toContain("# Your job");
  });

  test("that the time budget cuts short leaves the run exhausted, with its work kept", async () => {
    const clock = simulatedClock();
    const w = await reviewed({ act: [FIX], review: [{ hang: true }] });
    const running = w.cli(...RUN, "--max-time", "3m");
    await until(() => requestsOf(w, "review").length === 1);
    await clock.advance(200);
    expect([(await running).exitCode, w.read("answer.txt")]).toEqual([3, "42\n"]);
  });

  test("by another agent is a new session of it, whose fenced blocks are its calls", async () => {
    const block = (name, args) => `\`\`\`${name}\n${JSON.stringify(args)}\n\`\`\`\n`;
    const w = await reviewed({ act: [] });
    writeFiles(w.home, {
      mistake: block("propose_checks", { checks: [] }),
      finding: `Thin docs.\n${block("propose_checks", NO_DOCS.calls[0].args)}${block("list_requirements", { requirements: ["Docs"] })}`,
      "agent.sh": `case $(tee -a ${w.home}/prompts) in
        *"You are reviewing"*"earlier reviews found"*) echo "No concerns.";;
        *"You are reviewing"*"your earlier propose_checks"*) cat ${w.home}/finding;;
        *"You are reviewing"*) echo 0 > answer.txt; cat ${w.home}/mistake;;
        *"Make a plan first"*) echo "1. Fix it";;
        *"a reviewer found"*) echo 42 > README.md; echo Done.;;
        *) echo 42 > answer.txt; echo Done.;;
      esac`,
    });
    const { exitCode, all } = await w.cli(...RUN, "--agent", `cmd:bash ${w.home}/agent.sh`);
    expect([exitCode, w.read("answer.txt"), w.has("README.md")], all).toEqual([0, "42\n", true]);
    expect(await eventsOf(w, "review.finished")).toMatchObject([
      { found: ["sh docs.sh"], note: "Thin docs." },
      { found: [] },
    ]);
    expect(w.server.requests).toEqual([]);
  });

  test("goes on after an outage", async () => {
    const w = await reviewed({ act: [FIX], review: [{ status: 503, headers: { "retry-after": "0" } }] });
    expect((await w.cli(...RUN)).exitCode).toBe(0);
    expect(await eventsOf(w, "review.started")).toHaveLength(1);
  });
});

test("the ending, the report and the receipt give each requirement and its check, and the reviewer's note", async () => {
  const requirements = [
    { text: "The answer is right", check: "sh check.sh" },
    { text: "It is quick", check: "sh invented.sh" },
  ];
  const w = await reviewed({
    act: [FIX, DONE, DOCS],
    review: [NO_DOCS, CONTENT, call("list_requirements", { requirements }), say("The README is terse.")],
  });
  const { exitCode, stdout } = await w.cli(...RUN);
  expect([exitCode, stdout]).toEqual([
    0,
    expect.stringMatching(
      /done: .*\nRequirements.*\n.*right +→ sh check\.sh\n.*quick +→ not shown\n.*README.*→ sh docs\.sh\n[\s\S]*Review +The README is terse/,
    ),
  ]);
  const report = (await w.cli("report")).stdout;
  expect(report.match(/^## .*/m)[0]).toBe("## Requirements");
  expect(report).toMatch(/It is quick \| not shown[\s\S]*> The README is terse/);
  expect((await receiptOf(w)).review).toMatchObject({
    status: "reviewed",
    requirements: [{ status: "shown" }, { status: "not shown" }, { check: "sh docs.sh", status: "shown" }],
    notes: ["The README is terse."],
  });
});

describe("a finding", () => {
  test("joins the checks, is protected, and sends the worker back until it passes", async () => {
    const w = await reviewed({ act: [FIX, DONE, write("docs.sh", "true"), DONE, DOCS], review: [NO_DOCS] });
    expect((await w.cli(...RUN)).exitCode).toBe(0);
    expect(requestsOf(w, "act")[2].last).toContain("The README does not give the answer.");
    expect([w.read("docs.sh"), w.has("README.md")]).toEqual(["grep -q 42 README.md\n", true]);
    const [proof] = await eventsOf(w, "proof.finished");
    expect(proof.results.map(({ name }) => name)).toEqual(["sh check.sh", "sh docs.sh"]);
  });

  test("is only a check that fails: one that passes is dropped with its files", async () => {
    const files = {
      "good.sh": ". ./helper.sh; true",
      "docs.sh": ". ./helper.sh; test -f README.md",
      "helper.sh": "",
    };
    const w = await reviewed({
      act: [FIX, DONE, DOCS],
      review: [
        finding("fine", "true"),
        call("propose_checks", { checks: ["sh good.sh", "sh docs.sh"], files }),
      ],
    });
    expect((await w.cli(...RUN)).exitCode).toBe(0);
    expect(["fine.sh", "good.sh", "docs.sh", "helper.sh"].map(w.has)).toEqual([false, false, true, true]);
  });

  test.for([
    [
      "fails only because the reviewer broke its copy",
      bash("echo 0 > answer.txt"),
      "sh check.sh && true",
      /dropped/,
    ],
    ["needs a file of the reviewer's copy", bash("echo false > mine.sh"), "sh mine.sh", /only in your copy/],
    ["cannot start", bash("true"), "no-such-runner", /cannot start/],
  ])("is not made of a check that %s", async ([, before, check, why]) => {
    const w = await reviewed({ act: [FIX], review: [before, call("propose_checks", { checks: [check] })] });
    expect((await w.cli(...RUN)).exitCode).toBe(0);
    expect([requestsOf(w, "review")[2].last, await eventsOf(w, "findings.added")]).toEqual([
      expect.stringMatching(why),
      [],
    ]);
  });

  test("is not made of a failure that the copy may have caused, until the reviewer has been told so", async () => {
    const w = await reviewed({
      files: { ...TINY, "check.sh": "test -d ../beside || exit 9\ngrep -q 42 answer.txt\n" },
      act: [FIX],
      review: [call("propose_checks", { checks: ["sh check.sh && true"] })],
    });
    mkdirSync(`${w.dir}/../beside`);
    expect((await w.cli(...RUN)).exitCode).toBe(0);
    const [first, second] = requestsOf(w, "review");
    expect(first.text).toContain("fails in your copy");
    expect(second.last).toContain("does not work in a copy");
    expect(await eventsOf(w, "findings.added")).toEqual([]);
  });

  test("cannot be dropped by the worker's next draft", async () => {
    const draft = call("propose_checks", { checks: ["grep -q 42 answer.txt"], reason: "simpler" });
    const w = await world({
      review: true,
      script: phases({
        act: inOrder([FIX, DONE, draft]),
        review: inOrder([NO_DOCS]),
      }),
    });
    expect((await w.cli(...RUN, "--max-rounds", "2")).exitCode).toBe(3);
    const names = (await w.status()).checks.map(({ name }) => name);
    expect([names, w.has("docs.sh")]).toEqual([["sh check.sh", "sh docs.sh", "grep -q 42 answer.txt"], true]);
  });

  test("may come from the same review that allows a change to a test", async () => {
    const allow = call("allow_test_changes", { paths: ["style.sh"], reason: "It asked for the old answer." });
    const w = await reviewed({
      files: { ...TINY, "style.sh": "grep -q 41 answer.txt\n" },
      act: [FIX, write("style.sh", "grep -q 42 answer.txt\n"), DONE, DOCS],
      review: [{ calls: [...allow.calls, ...NO_DOCS.calls] }],
    });
    const { exitCode, all } = await w.cli(...RUN, "--verify", "sh style.sh");
    expect([exitCode, w.read("style.sh"), w.has("README.md")], all).toEqual([
      0,
      "grep -q 42 answer.txt\n",
      true,
    ]);
    expect(await eventsOf(w, "review.finished")).toMatchObject([
      { rules_on: ["style.sh"], found: ["sh docs.sh"] },
      { rules_on: [], found: [] },
    ]);
  });

  test("is looked for by three reviews at most", async () => {
    const parts = ["a", "b", "c", "d"];
    const w = await reviewed({
      act: [FIX, ...parts.flatMap((part) => [DONE, write(`${part}.txt`, "")])],
      review: parts.flatMap((part) => [finding(`has-${part}`, `test -f ${part}.txt`), CONTENT]),
    });
    expect((await w.cli(...RUN)).exitCode).toBe(0);
    expect((await receiptOf(w)).weaknesses[0]).toContain("last changes were not reviewed");
    expect(parts.map((part) => w.has(`${part}.txt`))).toEqual([true, true, true, false]);
  });
});

describe("a dispute", () => {
  test("is heard by the next review, which may withdraw the finding", async () => {
    const withdrawal = call("withdraw_finding", { name: "sh wrong.sh", reason: "The user wants 42." });
    const w = await reviewed({ act: [FIX, DONE, DISPUTE], review: [WRONG, CONTENT, withdrawal] });
    expect([(await w.cli(...RUN)).exitCode, w.has("wrong.sh")]).toEqual([0, false]);
    expect(requestsOf(w, "review")[2].text).toContain("43 contradicts");
    expect(await eventsOf(w, "finding.withdrawn")).toMatchObject([
      { by: "review", reason: "The user wants 42." },
    ]);
  });

  test("that remains goes to the user, who can overrule the review", async () => {
    const w = await reviewed({
      act: [FIX, DONE, DISPUTE, DISPUTE],
      review: [WRONG, CONTENT, say("It must be 43.")],
    });
    const { exitCode, stdout } = await w.cli(...RUN);
    expect([exitCode, stdout]).toEqual([
      4,
      expect.stringMatching(/43 contradicts[\s\S]*upheld[\s\S]*--no-review/),
    ]);
    expect(requestsOf(w, "act").at(-1).last).toMatch(/upheld[\s\S]*It must be 43/);
    expect([(await w.cli("resume", "--no-review")).exitCode, w.has("wrong.sh")]).toEqual([0, false]);
  });
});

describe("a budget that cannot pay for the review", () => {
  test.for([
    ["before it", "3"],
    ["in the middle of it", "4"],
  ])("ends a typed goal as exhausted %s, and a resume holds it", async ([, steps]) => {
    const w = await reviewed({ act: [FIX], review: [bash("true")] });
    const { exitCode, stdout } = await w.cli(...RUN, "--max-steps", steps);
    expect([exitCode, stdout]).toEqual([3, expect.stringContaining("The checks pass, but")]);
    expect([w.server.requests.length, w.read("answer.txt")]).toEqual([Number(steps), "42\n"]);
    expect((await w.cli("resume", "--max-steps", "9")).exitCode).toBe(0);
    expect([w.server.requests.length, (await eventsOf(w, "review.started")).length]).toEqual([5, 1]);
  });

  test("still has the work committed", async () => {
    const w = await reviewed({ act: [FIX] });
    expect((await w.cli(...RUN, "--max-steps", "3", "--commit")).exitCode).toBe(3);
    expect(git(w.dir, "show", "HEAD:answer.txt")).toBe("42");
  });

  test("lets a goal file's own checks decide", async () => {
    const files = { ...TINY, "goal.md": "---\nchecks: [sh check.sh]\n---\nFix it.\n" };
    const w = await reviewed({ files, act: [FIX] });
    expect((await w.cli("run", "goal.md", "--max-steps", "3")).exitCode).toBe(0);
    const { review, weaknesses } = await receiptOf(w);
    expect([review.status, weaknesses[0]]).toEqual([
      "out of budget",
      expect.stringContaining("not reviewed"),
    ]);
  });

  test("is not one whose rounds are spent, since a review is no round", async () => {
    const w = await reviewed({ act: [FIX] });
    expect((await w.cli(...RUN, "--max-rounds", "1")).exitCode).toBe(0);
    expect(requestsOf(w, "review")).toHaveLength(1);
  });
});

test("a round that its step limit cut goes on, though the checks pass", async () => {
  const notes = Array.from({ length: 49 }, (_, n) => call("update_plan", { steps: [`step ${n}`] }));
  const w = await reviewed({ act: [FIX, ...notes, DOCS] });
  expect([(await w.cli(...RUN, "--no-review")).exitCode, w.has("README.md")]).toEqual([0, true]);
  expect(requestsOf(w, "act")[50].last).toContain("Do whatever remains");
});

test("what the user says during a review reaches the worker before the run is done", async () => {
  const w = await reviewed({
    act: [FIX, DONE, DOCS],
    review: [() => w.cli("say", "and a README").then(() => CONTENT)],
  });
  expect([(await w.cli(...RUN_TINY)).exitCode, w.has("README.md")]).toEqual([0, true]);
  expect(requestsOf(w, "review").at(-1).text).toContain("and a README");
});

test("a review that adds a case to an earlier finding has found something, and the worker is told why", async () => {
  const finding = (content, reason) =>
    call("propose_checks", {
      checks: [{ run: "sh found.sh" }],
      files: [{ path: "found.sh", content }],
      reason,
    });
  const w = await reviewed({
    act: [FIX, DONE, write("one.txt", ""), DONE, write("two.txt", "")],
    review: [
      finding("test -f one.txt", "No one."),
      CONTENT,
      finding("test -f one.txt -a -f two.txt", "No two."),
    ],
  });
  expect((await w.cli(...RUN)).exitCode).toBe(0);
  expect((await eventsOf(w, "review.finished")).map(({ found }) => found.length)).toEqual([1, 1, 0]);
  expect(w.server.requests.findLast(({ phase }) => phase === "act").text).toContain('"sh found.sh": No two.');
});
