import { expect, onTestFinished, test, vi } from "vitest";
import * as client from "../../src/client/index.ts";
import { Launched } from "../../src/run/launch.ts";
import { RunFolder } from "../../src/store/run-folder.ts";
import { acting } from "../support/script.ts";
import { until, world } from "../support/world.ts";

test("a subscriber gets events after its seq, text before its reply, and counts as present while it listens", async () => {
  const reply = async () => {
    await until(() => run.audience.isPresent);
    return { text: "Hello there", stall: true };
  };
  const w = await world({ script: acting([reply]) });
  for (const [name, value] of Object.entries(w.env)) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
  const folder = new RunFolder(RunFolder.newId());
  const run = new Launched(folder, {
    kind: "conversation",
    workspace: w.dir,
    say: "hi",
    settings: {},
    overrides: {},
  });
  await until(() => w.server.requests.length > 0);
  expect(run.audience.gone.aborted).toBe(true);

  const updates = [];
  for await (const update of client.subscribe(folder.id, { after: 2, answers: true })) {
    updates.push(update);
    if ("text" in update) break;
  }
  expect(updates[0].event.seq).toBe(3);
  expect(updates.at(-2).event.type).toBe("request.started");
  expect("Hello there").toContain(updates.at(-1).text);
  await until(() => run.audience.gone.aborted);

  await expect(client.send(folder.id, "constructor", {})).rejects.toThrow('does not know "constructor"');
  await expect(client.send(folder.id, "say", { text: 7 })).rejects.toThrow("text: expected string");
  expect((await client.pause(folder.id)).status).toBe("paused");
  await run.result;
});
