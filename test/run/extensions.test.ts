import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { safeName } from "../../src/extensions/mcp/tools.ts";
import { runGoal } from "../../src/index.ts";
import { chatWorld } from "../support/chat.ts";
import { call, inOrder, phases, say } from "../support/script.ts";
import { FIX } from "../support/world.ts";

const ODD = readFileSync(new URL("../support/odd-mcp-server.mjs", import.meta.url), "utf8");

async function withSettings(settings, options) {
  const w = await chatWorld(options);
  w.settings({ sandbox: "off", ...settings });
  return w;
}
const blocking = (matcher) => [{ matcher, hooks: [{ command: "echo Not now. >&2; exit 2" }] }];

test("whatever servers and tools are called, each gets a name of its own that providers take", () => {
  const name = fc.oneof(fc.stringMatching(/^[a_.]{1,3}$/), fc.string({ unit: "grapheme", maxLength: 90 }));
  const pairs = fc.uniqueArray(fc.tuple(name, name), { selector: (pair) => JSON.stringify(pair) });
  const property = fc.property(pairs, (tools) => {
    const taken = new Set<string>();
    for (const [server, tool] of tools) taken.add(safeName(server, tool, taken));
    expect([...taken].filter((safe) => /^[\w-]{1,64}$/.test(safe))).toHaveLength(tools.length);
  });
  fc.assert(property, { seed: 1 });
});

test("a hook calls off /compact, and one that is never content lets a turn end after eight tries", async () => {
  const w = await withSettings({ hooks: { PreCompact: blocking("manual"), Stop: blocking() } });
  const c = await w.open();
  await c.finish("hello");
  await c.finish("/compact");
  expect(w.server.requests.map(({ phase }) => phase)).toEqual(Array(9).fill("act"));
  expect(c.events("run.warned").map(({ message }) => message)).toEqual([
    "A Stop hook has sent the model back 8 times, and still objects: Not now.",
    "A hook blocked the compaction: Not now.",
  ]);
});

test("a check that the model drafts must pass the hooks for Bash", async () => {
  const plan = inOrder([call("propose_checks", { checks: ["touch drafted; false"] })], say("1. Mend it"));
  const w = await withSettings(
    { hooks: { PreToolUse: blocking("Bash") } },
    { script: phases({ plan, act: inOrder([FIX]) }) },
  );
  await runGoal({ cwd: w.dir, objective: "make the answer right", checks: ["sh check.sh"], yes: true })
    .result;
  expect(w.server.requests[1].last).toContain("A hook blocked it: Not now.");
});

test("tools that would crowd out the work are left out, with a warning", async () => {
  const mcp_servers = { odd: { command: "node", args: ["odd.mjs"] } };
  const w = await withSettings({ mcp_servers, working_size: 500 }, { files: { "odd.mjs": ODD } });
  const c = await w.open();
  await c.finish("hello");
  const offered = w.server.requests[0].body.tools.filter((tool) => tool.function.name.startsWith("mcp__"));
  expect(offered.length).toBeGreaterThan(0);
  expect(c.events("run.warned").at(-1).message).toContain(`leaves out ${8 - offered.length} tools`);
});
