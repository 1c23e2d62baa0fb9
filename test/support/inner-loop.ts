import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import * as z from "zod";
import { loopWorker } from "../../src/agent/loop-worker.ts";
import { Outage } from "../../src/agent/worker.ts";
import { chooseModel } from "../../src/model/choose.ts";
import { RunEvent } from "../../src/schema/events/event.ts";
import { EMPTY_STATE, fold } from "../../src/schema/fold/state.ts";
import { Outputs } from "../../src/store/outputs.ts";
import { PRESET_KEYS } from "../../src/util/key-variables.ts";
import { writeFiles } from "./files.ts";
import { scratch } from "./scratch.ts";
import { call } from "./script.ts";
import { scriptedServer } from "./scripted-server.ts";

/** A call of the one tool that every loop here has. Its result is `text`, `times` over. */
export const echo = (text, times = 1) => call("echo", { text, times });

const ECHO = {
  name: "echo",
  description: "Echo a text.",
  schema: z.object({ text: z.string(), times: z.number() }),
  effect: "read",
  summarize: () => "",
  run: ({ text, times }) => text.repeat(times),
};

/** Settings that point every preset at `url`, so that no test can reach a real provider. */
export function presetsAt(url) {
  return Object.fromEntries(Object.keys(PRESET_KEYS).map((name) => [name, { base_url: url }]));
}

/** A key for each preset, by which a test can tell whose was sent. */
export const KEYS = Object.fromEntries(
  Object.entries(PRESET_KEYS).map(([name, variable]) => [variable, `the-key-of-${name}`]),
);

/** Gives this process a settings file and the keys, until the test ends. */
export function useSettings(settings) {
  const home = scratch();
  writeFiles(home, { "untildone/settings.json": JSON.stringify(settings) });
  for (const [name, value] of Object.entries({ ...KEYS, XDG_CONFIG_HOME: home })) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
  return home;
}

/** The real inner loop in this process, with a scripted server over HTTP and its journal in memory. */
export async function innerLoop({
  script,
  settings = {},
  files = {},
  tools = [],
  mayRefuse = false,
  ...serverOptions
}) {
  const server = await scriptedServer(script, serverOptions);
  onTestFinished(() => {
    server.close();
    if (!mayRefuse) expect(server.refusals).toEqual([]);
  });
  const home = useSettings({
    ...files,
    providers: { ...presetsAt(server.url), ...files.providers?.(server.url) },
  });
  const terms = settings.model ? settings : { model: "scripted", base_url: server.url, ...settings };

  const events = [];
  const recorder = {
    state: { ...EMPTY_STATE, id: "r1", kind: "conversation", settings: terms },
    record(added) {
      const stamp = { v: 2, seq: events.length + 1, time: new Date().toISOString(), run: "r1", elapsed: 0 };
      events.push(RunEvent.parse(JSON.parse(JSON.stringify({ ...stamp, ...added }))));
      recorder.state = fold(recorder.state, events.at(-1));
    },
  };
  const outputs = new Outputs(join(home, "untildone"));
  const toolbox = {
    workspace: home,
    recorder,
    outputs,
    tools: [ECHO, ...tools],
    permits: [],
    writeGuards: [],
  };
  const workerFor = async (given) =>
    loopWorker({ model: await chooseModel(given), toolbox, system: "Be brief.", onText() {} });
  let worker = await workerFor(terms);
  const turn = { signal: new AbortController().signal, mustStop: () => undefined };

  return {
    server,
    workspace: home,
    recorder,
    outputs,
    all: (type) => events.filter((event) => event.type === type),
    async switchTo(model) {
      worker = await workerFor({ model });
    },
    /** Says `text`, and works until the model replies. Waits are recorded, and skipped. */
    async converse(text = "Do the task.") {
      recorder.record({ type: "message.added", thread: "main", from: "user", text });
      for (let waits = 0; waits < 20; ) {
        try {
          if ((await worker.act(turn)) === "replied") return;
          await worker.compact(turn);
        } catch (error) {
          if (!(error instanceof Outage)) throw error;
          recorder.record({ type: "wait.finished" });
          waits++;
        }
      }
      throw new Error("The loop is still waiting.");
    },
  };
}
