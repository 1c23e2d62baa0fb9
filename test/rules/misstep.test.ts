import { expect, test } from "vitest";
import { FIX, world } from "../support/in-process.ts";
import { acting, say } from "../support/script.ts";

const AS_JSON = '{"name": "read_file", "arguments": {"path": "answer.txt"}}';

test("a call written as text and an empty reply are each corrected, and the turn goes on", async () => {
  const w = await world({ script: acting([say(AS_JSON), say(" \n"), FIX, say("Mended.")]) });
  expect(await w.cli("exec", "mend it")).toMatchObject({ exitCode: 0, stdout: "Mended." });
  expect(w.server.requests.slice(1, 3).map(({ last }) => last)).toEqual([
    expect.stringContaining("written as text"),
    expect.stringContaining("empty"),
  ]);
});

test("a model that cannot do better is corrected twice, and no more", async () => {
  const w = await world({ script: acting([], say(AS_JSON)) });
  await w.cli("exec", "mend it");
  expect(w.server.requests).toHaveLength(3);
});
