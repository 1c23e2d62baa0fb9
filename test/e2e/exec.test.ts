import { expect, test } from "vitest";
import { acting, call, say } from "../support/script.ts";
import { FIX, world } from "../support/world.ts";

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
    expect.stringMatching(/^Failure.*not valid JSON/),
    expect.stringMatching(/^Failure[\s\S]*takes: path, offset, limit/),
  ]);
});
