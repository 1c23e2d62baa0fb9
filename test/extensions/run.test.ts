import { expect, test, vi } from "vitest";
import { readMemory } from "../../src/extensions/memory/file.ts";
import { remember } from "../../src/extensions/memory/keep.ts";
import { runGoal } from "../../src/index.ts";
import { chatWorld } from "../support/chat.ts";
import { acting, say } from "../support/script.ts";
import { FIX } from "../support/world.ts";

async function withSettings(settings, options) {
  const w = await chatWorld(options);
  w.settings({ sandbox: "off", ...settings });
  return w;
}

test("with memory off a run is told none and saves none, and an async hook blocks nothing", async () => {
  const hooks = { Stop: [{ hooks: [{ command: "exit 2", async: true }] }] };
  const w = await withSettings({ memory: false, hooks }, { script: acting([FIX, say("LESSON: Be brief.")]) });
  const place = { workspace: w.dir };
  await remember(place, "Use tabs");
  const { outcome } = await runGoal({ cwd: w.dir, objective: "mend it", checks: ["sh check.sh"] }).result;

  expect(outcome).toBe("done");
  expect(w.server.requests[0].system).not.toContain("Use tabs");
  expect(readMemory(place)).toHaveLength(1);
});

test("a conversation waits for a silent server once", async () => {
  const mcp_servers = { mute: { command: "sleep", args: [600] } };
  const w = await withSettings({ mcp_servers });
  vi.stubEnv("MCP_TIMEOUT", "100");
  const c = await w.open();
  await c.finish("hello");
  await c.finish("again");
  expect(c.events("run.warned").map(({ message }) => message)).toEqual([
    expect.stringMatching(/"mute".*no answer.*A new conversation tries it again/),
  ]);
});
