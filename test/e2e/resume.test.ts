import { expect, test } from "vitest";
import { acting, bash, call } from "../support/script.ts";
import { FIX, RUN_TINY, until, world } from "../support/world.ts";

const SLOW = bash("echo started | tee -a starts.txt; sleep 600");
const PLAN = call("update_plan", { steps: ["Mend the answer"] });

test.for([
  ["SIGKILL", "crashed"],
  ["SIGINT", "paused"],
  ["SIGTERM", "paused"],
])(
  "after %s in mid-command, resume goes on with the conversation, plan and spend",
  async ([signal, status]) => {
    const w = await world({ script: acting([PLAN, SLOW, FIX]) });
    const running = w.cli(...RUN_TINY);
    await until(() => w.has("starts.txt"));
    expect(await w.status()).toMatchObject({ status: "running", pid: running.pid });
    running.kill(signal);
    expect((await running).exitCode).toBe(status === "paused" ? 130 : undefined);
    expect(await w.status()).toMatchObject({ status, spent: { steps: 3 } });

    expect((await w.cli("resume")).exitCode).toBe(0);
    expect(w.server.requests[3].text).toMatch(/Mend the code[\s\S]*interrupted[\s\S]*started/);
    expect(w.read("starts.txt")).toBe("started\n");
    expect(await w.status()).toMatchObject({
      status: "done",
      plan: [{ text: "Mend the answer" }],
      spent: { steps: 5 },
    });
    const events = await w.events();
    expect(events.map(({ seq }) => seq)).toEqual(events.map((_, index) => index + 1));
  },
);

test("a workspace takes one run at a time, and a killed run frees it", async () => {
  const w = await world({ script: acting([SLOW, FIX]) });
  const first = w.cli(...RUN_TINY);
  await until(() => w.has("starts.txt"));
  const second = await w.cli(...RUN_TINY);
  expect([second.exitCode, second.stderr]).toEqual([2, expect.stringContaining((await w.status()).run)]);
  first.kill("SIGKILL");
  await first;
  expect((await w.cli(...RUN_TINY)).exitCode).toBe(0);
  expect(JSON.parse((await w.cli("list", "--json")).stdout).map(({ status }) => status)).toEqual([
    "done",
    "crashed",
  ]);
});

test("resuming a done run proves it again on the files as they now are", async () => {
  const w = await world({ script: acting([FIX]) });
  await w.cli(...RUN_TINY);
  expect((await w.cli("resume")).exitCode).toBe(0);
  w.write({ "answer.txt": "0\n" });
  expect((await w.cli("resume", "--max-steps", "3")).exitCode).toBe(3);
});

test("restore brings back uncommitted work that the model destroyed, and can itself be undone", async () => {
  const w = await world({ script: acting([bash("git restore . && rm draft.txt && echo 42 > answer.txt")]) });
  w.write({ "answer.txt": "mine\n", "draft.txt": "also mine\n" });
  await w.cli(...RUN_TINY);
  w.write({ "later.txt": "written after the run\n" });

  const { stdout } = await w.cli("restore", "--to", "start");
  expect([w.read("answer.txt"), w.read("draft.txt")]).toEqual(["mine\n", "also mine\n"]);
  await w.cli(...stdout.match(/To undo this: untildone (.*)/)[1].split(" "));
  expect([w.read("answer.txt"), w.has("later.txt")]).toEqual(["42\n", true]);
  await w.cli("restore", "--to", "1");
  expect([w.read("answer.txt"), w.has("later.txt")]).toEqual(["42\n", false]);
  expect((await w.cli("restore", "--to", "7")).stderr).toContain("a round from 1 to 1");
});
