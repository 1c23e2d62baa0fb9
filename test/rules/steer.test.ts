import { expect, test } from "vitest";
import { FIX, RUN_TINY, until, world } from "../support/in-process.ts";
import { acting, bash, call, write } from "../support/script.ts";

const HOLD = bash("touch held; sleep 600");
const BLOCKED = call("report_blocked", { reason: "Which number is right?" });

test("say answers a blocked run, and tells how to go on", async () => {
  const w = await world({ script: acting([BLOCKED, FIX]) });
  expect((await w.cli(...RUN_TINY)).exitCode).toBe(4);
  expect((await w.cli("say", " ")).exitCode).toBe(2);
  const { stdout } = await w.cli("say", "42 is right");
  expect((await w.cli(...stdout.match(/untildone (resume \w+)/)[1].split(" "))).exitCode).toBe(0);
  expect(w.server.requests[2].text).toContain("42 is right");
  expect(await w.cli("say", "more")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("is done"),
  });
});

test("with no id, pause means the run that is live, though a newer one has ended", async () => {
  const w = await world({ script: acting([HOLD]) });
  await w.cli(...RUN_TINY, "--max-steps", "1");
  const { run } = await w.status();
  await w.cli(...RUN_TINY, "--max-steps", "1");
  w.cli("resume", run, "--max-steps", "9");
  await until(() => w.has("held"));
  expect(JSON.parse((await w.cli("pause", "--json")).stdout)).toMatchObject({ run, status: "paused" });
});

test("what was said is still there, word for word, after the older messages are replaced", async () => {
  const chatter = (_, step) => ({
    ...write("notes.txt", `${step}`),
    text: "I am thinking aloud. ".repeat(300),
  });
  const w = await world({ script: acting([...Array.from({ length: 8 }, chatter), FIX]) });
  await w.cli(...RUN_TINY, "--max-steps", "1", "--context-window", "8k");
  await w.cli("say", "Never touch the lexer");
  expect((await w.cli("resume", "--max-steps", "30")).exitCode).toBe(0);
  expect((await w.events()).map(({ type }) => type)).toContain("context.replaced");
  expect(w.server.requests.at(-1).text).toContain("Never touch the lexer");
});
