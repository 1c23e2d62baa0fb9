import { expect, test } from "vitest";
import { FIX, RUN_TINY, until, world } from "../support/in-process.ts";
import { acting, bash, call, inOrder, say } from "../support/script.ts";

const tasks = (...jobs) => ({ calls: jobs.map((args) => ({ name: "task", args })) });
const READ = call("read_file", { path: "answer.txt" });

/** `helpers` holds a script for each prompt. */
const withHelpers = (main, helpers) => (request) =>
  request.phase === "task" ? helpers[request.messages[0].text](request) : main(request);
const toolsIn = ({ body }) => body.tools.map((tool) => tool.function.name);
const asked = (w, prompt) => w.server.requests.filter(({ messages }) => messages[0].text === prompt);

test("readers run side by side and a writer alone, each with a fresh context and no helpers of its own", async () => {
  const bothAsked = async (answer) => {
    await until(() => asked(w, "one").length > 0 && asked(w, "two").length > 0);
    return answer;
  };
  const w = await world({
    script: withHelpers(
      acting([
        tasks({ prompt: "one" }, { prompt: "two" }, { prompt: "mend", write: true }, { prompt: "last" }),
      ]),
      {
        one: inOrder([() => bothAsked(READ), say("It says 41.")]),
        two: inOrder([() => bothAsked(FIX), tasks({ prompt: "deeper" }), say("I could not.")]),
        mend: inOrder([bash("sudo true"), FIX, say("Mended.")]),
        last: inOrder([READ], say("Read.")),
      },
    ),
  });
  expect((await w.cli(...RUN_TINY)).exitCode).toBe(0);

  expect(toolsIn(asked(w, "one")[0])).toEqual(["read_file", "glob", "grep"]);
  expect(toolsIn(asked(w, "mend")[0])).toEqual(["read_file", "glob", "grep", "edit", "write", "bash"]);
  expect(asked(w, "one")[0].text).not.toContain("make the answer right");
  expect(asked(w, "two")[2].text).toMatch(/no tool called "edit".*no tool called "task"/s);
  expect(asked(w, "mend")[1].last).toContain("Refused");
  expect(asked(w, "last")[1].last).toContain("42");
  const results = w.server.requests.at(-1).messages.filter(({ role }) => role === "tool");
  expect(results.map(({ text }) => text.replace("Success: ", ""))).toEqual([
    "It says 41.",
    "I could not.",
    "Mended.",
    "Read.",
  ]);

  const events = await w.events();
  const calls = events.filter(({ name, thread }) => name === "task" && thread === "main");
  expect(calls.map(({ type }) => type.slice(5)).join(" ")).toBe(
    "started started finished finished started finished started finished",
  );
  expect(events.find(({ name, ok }) => name === "edit" && ok).thread).toBe(`task-${calls[4].output}`);
  expect((await w.status()).spent.steps).toBe(w.server.requests.length);
});

test.for(["SIGKILL", "SIGINT"])(
  "after %s a subagent goes on where it was, and repeats no command",
  async (signal) => {
    const w = await world({
      script: withHelpers(acting([tasks({ prompt: "mend", write: true }, { prompt: "after" })]), {
        mend: inOrder([READ, bash("echo started >> starts.txt; sleep 600"), FIX, say("Mended.")]),
        after: () => say("Looked."),
      }),
    });
    const running = w.spawn(...RUN_TINY);
    await until(() => w.has("starts.txt") && w.read("starts.txt"));
    running.kill(signal);
    await running;

    expect((await w.cli("resume")).exitCode).toBe(0);
    expect(asked(w, "mend")).toHaveLength(4);
    expect(asked(w, "mend")[2].text).toMatch(/41.*interrupted/s);
    expect(w.server.requests.at(-1).text).toContain("Mended.");
    expect(w.read("starts.txt")).toBe("started\n");
  },
);

test("an outage is waited out inside a task, and none may write while the plan is made", async () => {
  const plan = inOrder([tasks({ prompt: "mend", write: true }, { prompt: "look" }), say("1. Mend it")]);
  const act = inOrder([FIX]);
  const w = await world({
    script: withHelpers((request) => (request.phase === "plan" ? plan : act)(request), {
      look: inOrder([READ, { status: 503, headers: { "retry-after": "0" } }, say("It says 41.")]),
    }),
  });
  expect((await w.cli(...RUN_TINY)).exitCode).toBe(0);
  expect(w.server.requests.at(-1).text).toMatch(/task cannot be used while planning.*It says 41\./s);
  expect(asked(w, "look").map(({ messages }) => messages.length)).toEqual([1, 3, 3]);
});

test("subagents together keep to the run's budget, and one that never answers is cut off", async () => {
  let turn = 0;
  const busy = () => call("read_file", { path: "check.sh", limit: ++turn });
  const prompts = ["a", "b", "c", "d", "e"];
  const helpers = { ...Object.fromEntries(prompts.map((prompt) => [prompt, busy])), same: () => READ };
  const tight = await world({
    script: withHelpers(acting([tasks(...prompts.map((prompt) => ({ prompt })))]), helpers),
  });
  await tight.cli(...RUN_TINY, "--max-steps", "9");
  expect(await tight.status()).toMatchObject({ status: "exhausted", spent: { steps: 9 } });
  expect(tight.server.requests).toHaveLength(9);

  const w = await world({
    script: withHelpers(acting([tasks({ prompt: "a" }, { prompt: "same" })]), helpers),
  });
  await w.cli("exec", "look");
  expect(asked(w, "a").at(-1).last).toContain("You have no steps left");
  expect(asked(w, "same").length).toBeLessThan(10);
  expect(w.server.requests.at(-1).text).toMatch(
    /not finished: it used its 40 steps.*not finished: it was told/s,
  );
});

test("a subagent's context is compacted with its job kept, and a rule takes the tool away", async () => {
  const reads = Array.from({ length: 12 }, (_, at) => call("read_file", { path: "big.txt", offset: at + 1 }));
  const [helper, main] = [
    inOrder([...reads, say("All words.")]),
    acting([tasks({ prompt: "Study big.txt." })]),
  ];
  const w = await world({
    files: { "big.txt": "word ".repeat(15).concat("\n").repeat(200) },
    window: 4000,
    script: (request) => (request.phase === "task" ? helper : main)(request),
  });
  await w.cli("exec", "look", "--context-window", "4000");
  const sent = w.server.requests.filter(({ phase }) => phase === "task");
  expect(sent.filter(({ text }) => !text.includes("Study big.txt."))).toEqual([]);
  expect(
    (await w.events()).some(({ type, thread }) => type.startsWith("context.") && thread !== "main"),
  ).toBe(true);
  expect(w.server.requests.at(-1).last).toContain("All words.");

  expect((await w.cli("exec", "look", "--deny", "task")).stderr).not.toContain("matches nothing");
  expect(toolsIn(w.server.requests.at(-1))).not.toContain("task");
});
