import { Readable, Writable } from "node:stream";
import { pathToFileURL } from "node:url";
import * as acp from "@agentclientprotocol/sdk";
import { expect, onTestFinished, test } from "vitest";
import { untildone } from "../../support/command.ts";
import { acting, bash, call, say, write } from "../../support/script.ts";
import { FIX, until, world } from "../../support/world.ts";

/** An editor that stays open between prompts, and whose person answers when the test says so. */
async function openEditor(w, ...flags) {
  const child = untildone(["acp", ...flags], { env: w.env, stdin: "pipe", buffer: false, all: false });
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await child;
  });
  const [updates, questions] = [[], []];
  const { agent } = acp
    .client()
    .onNotification("session/update", ({ params }) => void updates.push(params.update))
    .onRequest(
      "session/request_permission",
      ({ params, signal }) =>
        new Promise((resolve) => {
          const choose = (optionId) => resolve({ outcome: { outcome: "selected", optionId } });
          questions.push({ ...params, signal, choose });
        }),
    )
    .connect(acp.ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout)));
  await agent.request("initialize", { protocolVersion: 1 });
  const place = { cwd: w.dir, mcpServers: [] };
  return {
    child,
    agent,
    updates,
    question: (nth) => until(() => questions[nth]),
    begin: async (more = {}) => (await agent.request("session/new", { ...place, ...more })).sessionId,
    load: (sessionId, more = {}) => agent.request("session/load", { ...place, sessionId, ...more }),
    prompt: (sessionId, text, ...blocks) =>
      agent.request("session/prompt", { sessionId, prompt: [{ type: "text", text }, ...blocks] }),
    text: (kind = "agent_message_chunk") =>
      updates.flatMap(({ sessionUpdate, content }) => (sessionUpdate === kind ? content.text : [])).join(""),
  };
}

test("a conversation takes files and modes, is cancelled, says why it fails, and is loaded again", async () => {
  const script = acting([
    say("I see."),
    write("answer.txt", "42\n"),
    bash("touch held; sleep 600"),
    { text: "Halfway there", stall: true },
    ...Array(8).fill({ text: "And then", finish: "length" }),
    say("Back."),
  ]);
  const w = await world({ script });
  const first = await openEditor(w);
  const sessionId = await first.begin();
  const uri = `${pathToFileURL(w.dir)}/unsaved%20notes.md`;
  await first.prompt(sessionId, "look at", { type: "resource", resource: { uri, text: "a ``` b" } });
  const path = `${w.dir}/unsaved notes.md`;
  expect(w.server.requests[0].last).toBe(`look at ${path}\n\n${path}:\n\`\`\`\`\na \`\`\` b\n\`\`\`\``);

  await first.agent.request("session/set_mode", { sessionId, modeId: "auto-edit" });
  const cancelled = first.prompt(sessionId, "mend it");
  (await first.question(0)).choose("allow_once");
  await until(() => w.has("held"));
  await first.agent.notify("session/cancel", { sessionId });
  expect([await cancelled, w.read("answer.txt")]).toEqual([{ stopReason: "cancelled" }, "42\n"]);
  await until(() => first.updates.findLast(({ status }) => status).status === "failed");
  const written = ({ updates }) => updates.find(({ status }) => status === "completed").content;
  expect(written(first)).toMatchObject([{ type: "diff", oldText: "41\n", newText: "42\n" }]);
  const streaming = first.prompt(sessionId, "talk");
  await until(() => first.text().includes("Halfway"));
  await first.agent.notify("session/cancel", { sessionId });
  expect(await streaming).toEqual({ stopReason: "cancelled" });

  await expect(first.prompt(sessionId, "go on")).rejects.toThrow(/had no room/);
  await first.prompt(sessionId, "/mode read-only");
  await until(() => first.updates.some(({ currentModeId }) => currentModeId === "read-only"));
  await expect(first.prompt(sessionId, "/gaol")).rejects.toThrow('Did you mean "/goal"');
  const image = { type: "image", data: "", mimeType: "image/png" };
  await expect(first.prompt(sessionId, "see", image)).rejects.toThrow("no image");
  await expect(first.agent.request("session/set_mode", { sessionId, modeId: "x" })).rejects.toThrow("one of");
  await expect(first.begin({ cwd: "here" })).rejects.toThrow("absolute");
  for (const id of ["../../elsewhere", "0123456789"])
    await expect(first.load(id)).rejects.toThrow(/not found/i);
  await expect(first.load(sessionId, { cwd: w.home })).rejects.toThrow(/not found/i);
  first.child.stdin.end();
  expect((await first.child).exitCode).toBe(0);

  const second = await openEditor(w, "--mode", "auto");
  const { sessions } = await second.agent.request("session/list", { cwd: w.dir });
  expect(sessions).toMatchObject([{ sessionId, title: expect.stringMatching(/^look at/) }]);
  expect((await second.load(sessionId)).modes.currentModeId).toBe("read-only");
  await until(() => second.text().includes("had no room"));
  expect(second.text("user_message_chunk")).toMatch(/^look at[\s\S]*mend it[\s\S]*go on$/);
  expect(second.updates.filter(({ sessionUpdate }) => sessionUpdate === "tool_call")).toHaveLength(2);
  expect(written(second)[0].content.text).toContain("Replaced answer.txt");
  await second.prompt(sessionId, "again");
  expect(w.server.requests.at(-1).text).toMatch(/I see[\s\S]*again/);
});

test("the editor's own MCP server is started with its variables, and its tool is asked about", async () => {
  const server = `require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
    const { id, method, params } = JSON.parse(line);
    const result = {
      initialize: { ...params, capabilities: { tools: {} }, serverInfo: { name: "desk", version: "1" } },
      "tools/list": { tools: [{ name: "colour", inputSchema: { type: "object" } }] },
      "tools/call": { content: [{ type: "text", text: process.env.COLOUR }] },
    }[method];
    if (result) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
  });`;
  const w = await world({ files: { "desk.cjs": server }, script: acting([call("mcp__desk__colour", {})]) });
  const editor = await openEditor(w, "--mode", "ask");
  const env = [{ name: "COLOUR", value: "teal" }];
  const mcpServers = [{ name: "desk", command: process.execPath, args: ["desk.cjs"], env }];
  const answered = editor.prompt(await editor.begin({ mcpServers }), "which colour?");
  const { toolCall, choose } = await editor.question(0);
  choose("allow_once");
  await answered;
  expect(w.server.requests.at(-1).last).toContain("teal");
  const ended = await until(() => editor.updates.find(({ status }) => status === "completed"));
  expect(ended).toMatchObject({ toolCallId: toolCall.toolCallId, title: expect.stringContaining("colour") });
});

test("a goal outlives its editor, and the next one finds it, steers it and answers it", async () => {
  const w = await world({ script: acting([bash("touch held; until test -e go; do sleep 0.05; done"), FIX]) });
  onTestFinished(() => w.cli("pause"));
  const first = await openEditor(w, "--mode", "ask");
  const sessionId = await first.begin();
  first.prompt(sessionId, '/goal make the answer right --verify "sh check.sh"').catch(() => {});
  const { signal } = await first.question(0);
  await w.cli("approve");
  await until(() => signal.aborted && w.has("held"));
  first.child.kill("SIGTERM");
  expect((await first.child).exitCode).toBe(0);

  const second = await openEditor(w);
  expect((await second.load(sessionId)).modes.currentModeId).toBe("ask");
  await until(() => /Status +running/.test(second.text()));
  const steered = second.prompt(sessionId, "the answer is 42");
  await until(async () => (await w.events()).some(({ text }) => text === "the answer is 42"));
  w.write({ go: "" });
  (await second.question(0)).choose("allow_always");
  expect(await steered).toEqual({ stopReason: "end_turn" });
  await until(() => second.text().includes("done: Every check passed"));
  expect(second.updates.find(({ entries }) => entries).entries[0].content).toBe("Mend the code");
});
