import { expect, test } from "vitest";
import * as z from "zod";
import { innerLoop } from "../support/inner-loop.ts";
import { inOrder } from "../support/script.ts";

test("reads run side by side and never across a write, and their results keep the order of the calls", async () => {
  const happened = [];
  let release: () => void;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  const tool = (name, effect, work = () => {}) => ({
    ...{ name, effect, description: name, schema: z.object({}), summarize: () => "" },
    async run() {
      await work();
      happened.push(name);
      return name;
    },
  });
  // One after the other, the first would wait for ever.
  const tools = [
    tool("slow", "read", () => released),
    tool("quick", "read", () => void setImmediate(release)),
    tool("change", "write"),
    tool("after", "read"),
  ];
  const loop = await innerLoop({
    tools,
    script: inOrder([{ calls: tools.map(({ name }) => ({ name, args: {} })) }]),
  });
  await loop.converse();

  expect(happened).toEqual(["quick", "slow", "change", "after"]);
  const results = loop.server.requests[1].messages.slice(-4).map(({ text }) => text);
  expect(results).toEqual(tools.map(({ name }) => `Success: ${name}`));
});
