import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { appServer } from "../support/app-server.ts";
import { parseEvents, untildone } from "../support/command.ts";
import { acting, bash } from "../support/script.ts";
import { FIX, RUN_TINY, until, world } from "../support/world.ts";

const GOAL = { objective: "make the answer right", checks: ["sh check.sh"] };

/** Gives the server these lines and then the end of its input, as a shell script would. */
async function piped({ dir, env }, ...lines) {
  const input = lines.map((line) => (typeof line === "string" ? line : JSON.stringify(line))).join("\r\n");
  const { exitCode, stdout, stderr } = await untildone(["app-server"], {
    cwd: dir,
    env,
    stdin: "pipe",
    input,
  });
  expect({ exitCode, stderr }).toEqual({ exitCode: 0, stderr: "" });
  return parseEvents(stdout);
}
const request = (id, method, params) => ({ jsonrpc: "2.0", id, method, params });

test("a program starts a goal, steers it through a pause and two approvals, and gets every event once", async () => {
  // Text and questions go only to those who are already listening.
  const after = (type, answer) => () => server.event(type).then(() => answer);
  const here = await world({
    script: acting([
      after("round.started", { text: "Thinking aloud, at some length", stall: true }),
      after("message.added", bash("touch no.txt")),
      FIX,
    ]),
  });
  const server = appServer(here);
  const { run } = await server.call("start", { ...GOAL, budget: { time: "1h" }, settings: { mode: "ask" } });
  await server.call("subscribe", { run: run.slice(0, 5), answers: true });
  await until(() => server.notified("text").some(({ text }) => text.startsWith("Thinking")));
  expect(await server.call("status", { run })).toMatchObject({ status: "running", budget: { time: 3600 } });

  expect(await server.call("pause", { run })).toMatchObject({ status: "paused" });
  await until(() => server.notified("idle").some(({ status }) => status === "paused"));
  await server.call("resume", { run, budget: { steps: 50 } });
  await server.call("say", { run, text: "用 42" });

  const first = await server.event("approval.requested");
  expect((await server.call("status", { run })).approvals).toEqual([
    { id: first.id, subject: expect.stringContaining("touch no.txt"), detail: expect.any(String) },
  ]);
  await server.call("deny", { run, reason: "No new files." });
  const second = await server.event("approval.requested", ({ id }) => id !== first.id);
  await server.call("approve", { run, id: second.id });
  await until(() => server.notified("idle").some(({ status }) => status === "done"));

  expect(server.notified("event")).toEqual(await here.events());
  expect(here.server.requests.at(-1).text).toMatch(/用 42.*No new files\./s);
  expect([here.read("answer.txt"), here.has("no.txt")]).toEqual(["42\n", false]);
  expect((await server.call("list")).runs).toMatchObject([{ run, status: "done", budget: { steps: 50 } }]);
  await expect(server.call("say", { run, text: "more" })).rejects.toMatchObject({ code: 1 });
});

test("a run outlives the server that started it, and a script reads its events from a seq", async () => {
  let mayGoOn = false;
  const here = await world({ script: acting([() => until(() => mayGoOn).then(() => FIX)]) });
  here.write({ "GOAL.md": "---\nchecks: [sh check.sh]\n---\nMake the answer right.\n" });
  const [{ result }] = await piped(here, request(1, "start", { goal_file: "GOAL.md" }));
  mayGoOn = true;
  expect((await here.cli("attach", result.run)).exitCode).toBe(0);

  const [answer, ...notes] = await piped(here, request(1, "subscribe", { run: result.run, after: 5 }));
  expect(answer).toMatchObject({ id: 1, result: { status: "done" } });
  const events = notes.filter(({ method }) => method === "event").map(({ params }) => params);
  expect(events).toEqual((await here.events()).slice(5));
});

test("each bad request gets its own error, and the server goes on", async () => {
  const here = await world({ script: acting([FIX]) });
  const [{ run }] = parseEvents((await here.cli(...RUN_TINY, "--json")).stdout);
  const bad = [
    ["lst", {}, -32601, /Did you mean "?list/i],
    ["toString", {}, -32601, /no method/],
    ["status", {}, -32602, /params\.run/],
    ["status", [run], -32602, /params/],
    ["say", { run, txt: "hi" }, -32602, /params\.txt: unknown key/],
    ["start", { ...GOAL, budget: { time: 8 } }, -32602, /params\.budget\.time: .*8h/],
    ["start", {}, 1, /"objective" and "goal_file"/],
    ["start", { goal_file: "none.md" }, 1, /none\.md/],
    ["start", { ...GOAL, workspace: "nowhere" }, 1, /nowhere/],
    ["status", { run: "../.." }, 1, /There is no run/],
    ["subscribe", { run, after: 9999 }, 1, /none comes after 9999/],
    ["approve", { run }, 1, /nothing to approve/],
  ];
  const messages = await piped(
    here,
    "{oops",
    "",
    { id: "old", method: "list" },
    { jsonrpc: "2.0", method: "nothing" },
    ...bad.map(([method, params], id) => request(id, method, params)),
    [request("a", "status", { run }), request("b", "list", { workspace: here.home })],
  );
  const errorOf = (id) => messages.find((message) => message.id === id).error;
  expect([errorOf(null).code, errorOf("old").code]).toEqual([-32700, -32600]);
  for (const [id, [, , code, message]] of bad.entries())
    expect(errorOf(id)).toEqual({ code, message: expect.stringMatching(message) });
  expect(messages.find(Array.isArray)).toMatchObject([{ result: { run } }, { result: { runs: [] } }]);
  expect(messages).toHaveLength(bad.length + 3);

  const server = appServer(here);
  await server.call("subscribe", { run });
  await until(() => server.notified("idle").length > 0);
  appendFileSync(join(here.runFolder(run), "journal.jsonl"), "not an event\n");
  expect(await until(() => server.notified("lost")[0])).toEqual({
    run,
    reason: expect.stringContaining("damaged"),
  });
  expect(await server.call("list")).toEqual({ runs: [], unreadable: [expect.stringContaining("damaged")] });
});
