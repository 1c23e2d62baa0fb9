import { join } from "node:path";
import { execa } from "execa";
import { beforeAll, expect, test } from "vitest";
import { CLI, parseEvents } from "../../support/command.ts";
import { nodeModules } from "../../support/runners.ts";
import { acting, bash, say } from "../../support/script.ts";
import { FIX, world } from "../../support/world.ts";

let modules: string;
beforeAll(async () => {
  modules = await nodeModules(["acpx@0.19.1"]);
});

/** Gives what went over the wire, both ways. */
async function acpx(w, ...args) {
  const agent = `"${process.execPath}" "${CLI}" acp --mode ask`;
  const { stdout } = await execa(
    join(modules, ".bin/acpx"),
    ["--agent", agent, "--format", "json", ...args],
    {
      cwd: w.dir,
      env: { ...w.env, HOME: w.home },
      extendEnv: false,
      reject: false,
      stdin: "ignore",
    },
  );
  const messages = parseEvents(stdout);
  const updates = (kind) =>
    messages.map(({ params }) => params?.update).filter((update) => update?.sessionUpdate === kind);
  const chunks = updates("agent_message_chunk").map(({ content }) => content.text);
  return { messages, updates, chunks, stopReason: messages.at(-1).result?.stopReason };
}

test("acpx is offered /goal, approves an edit by its diff, and sees the plan and the goal met", async () => {
  const w = await world({ script: acting([FIX, say("It holds 42 now.")]) });
  const seen = await acpx(w, "--approve-all", "exec", '/goal make the answer right --verify "sh check.sh"');

  const offered = seen.updates("available_commands_update").at(-1).availableCommands;
  expect(offered).toContainEqual(expect.objectContaining({ name: "goal", input: expect.anything() }));
  expect(offered.map(({ name }) => name)).not.toContain("quit");
  expect(seen.updates("plan")[0].entries).toMatchObject([{ content: "Mend the code", status: "pending" }]);

  const diff = { type: "diff", path: join(w.dir, "answer.txt"), oldText: "41", newText: "42" };
  const { toolCall } = seen.messages.find(({ method }) => method === "session/request_permission").params;
  expect(toolCall).toMatchObject({ kind: "edit", content: [diff] });
  expect(seen.updates("tool_call_update")).toMatchObject(
    ["in_progress", "completed"].map((status) => ({
      toolCallId: toolCall.toolCallId,
      status,
      content: [diff],
    })),
  );
  expect(seen.chunks.join("")).toMatch(/Check +sh check.sh[\s\S]*Budget[\s\S]*\ndone: [\s\S]*Next +\/report/);
  expect(seen.chunks.join("").match(/It holds 42 now\./g)).toHaveLength(1);
  expect([seen.stopReason, (await w.status()).status]).toEqual(["end_turn", "done"]);
});

test("what acpx denies in a conversation is not run", async () => {
  const w = await world({ script: acting([bash("touch made"), say("Then I will leave it alone.")]) });
  const seen = await acpx(w, "--deny-all", "exec", "make a file");
  expect(seen.updates("tool_call")).toMatchObject([
    { kind: "execute", title: expect.stringContaining("touch made") },
  ]);
  expect(seen.updates("tool_call_update").at(-1).status).toBe("failed");
  expect([seen.chunks.join(""), w.has("made")]).toEqual(["Then I will leave it alone.", false]);
});
