import { expect, test } from "vitest";
import { GOAL_TOOLS, WORK_TOOLS } from "../../src/tools/builtin.ts";
import { FIX, RUN_TINY, world } from "../support/in-process.ts";
import { acting, bash, call, say } from "../support/script.ts";

test("exec prints the last reply alone, and ends replied", async () => {
  const w = await world({ script: acting([call("read_file", { path: "answer.txt" }), say("It says 41.")]) });
  expect(await w.cli("exec", "what", "does it say?")).toMatchObject({ exitCode: 0, stdout: "It says 41." });
  expect(await w.status()).toMatchObject({ status: "replied", kind: "conversation" });
});

test("--continue adds to the newest conversation, whose changes can be undone", async () => {
  const w = await world({ script: acting([say("It says 41."), FIX, say("Mended.")]) });
  await w.cli("exec", "what does it say?");
  expect((await w.cli("exec", "--continue", "mend it")).stdout).toBe("Mended.");
  expect(w.server.requests[1].messages.map(({ text }) => text)).toEqual([
    "what does it say?",
    "It says 41.",
    "mend it",
  ]);
  await w.cli("restore", "--to", "start");
  expect(w.read("answer.txt")).toBe("41\n");
});

test("bad arguments and unknown tools go back to the model as failures", async () => {
  const mistakes = [
    call("read", { path: "a" }),
    call("read_file", '{"path": "ans'),
    call("read_file", { file: "a" }),
  ];
  const w = await world({ script: acting(mistakes) });
  expect((await w.cli("exec", "look")).exitCode).toBe(0);
  expect(w.server.requests.slice(1).map(({ last }) => last)).toEqual([
    expect.stringMatching(/^Failure.*no tool called "read"/),
    expect.stringMatching(/^Failure.*not valid JSON/s),
    expect.stringMatching(/^Failure.*Write "path", not "file"/s),
  ]);
});

test("long output keeps its head and tail, and the middle can be read and searched", async () => {
  let stored = "";
  const readMiddle = ({ last }) => {
    [stored] = /output:\w+/.exec(last);
    return call("read_file", { path: stored, offset: 20_000, limit: 1 });
  };
  const searchMiddle = () => call("grep", { pattern: "^1234.$", path: stored });
  const w = await world({ script: acting([bash("seq 40000"), readMiddle, searchMiddle]) });
  await w.cli("exec", "count");
  const [, cut, read, found] = w.server.requests.map(({ last }) => last);
  expect(cut).toMatch(/^Success: exit code 0\n.*^1\n2\n.*cut.*39999\n40000$/ms);
  expect(cut).not.toContain("\n20000\n");
  expect(read).toContain("20000\t20000");
  expect(found).toContain(`${stored}:12345:12345`);
});

test("the first request of a goal, with every built-in tool, is under 7 kB", async () => {
  const w = await world({ script: acting([FIX]) });
  await w.cli(...RUN_TINY);
  const [{ body }] = w.server.requests;
  const builtIn = [...WORK_TOOLS, ...GOAL_TOOLS].map(({ name }) => name);
  expect(body.tools.map((tool) => tool.function.name)).toEqual(expect.arrayContaining(builtIn));
  expect(Buffer.byteLength(JSON.stringify(body))).toBeLessThan(7000);
});

test("a model that repeats one call is stopped, and the conversation can go on", async () => {
  const again = call("read_file", { path: "answer.txt" });
  const w = await world({ script: acting([...Array(6).fill(again), again, say("It says 41.")]) });
  const stopped = await w.cli("exec", "what does it say?");
  expect(stopped.all).toContain("kept making the same calls");
  expect(await w.status()).toMatchObject({ status: "stalled", spent: { steps: 6 } });
  expect((await w.cli("exec", "--continue", "just tell me")).stdout).toBe("It says 41.");
  expect(w.server.requests.at(-1).text).toContain("You keep making the same read_file calls");
});
