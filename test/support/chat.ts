import { onTestFinished, vi } from "vitest";
import * as client from "../../src/client/index.ts";
import { Chat } from "../../src/surfaces/chat/chat.ts";
import { until, world } from "./world.ts";

/**
 * A world whose chats live in this process. `open()` gives one, with all that it has put out. For its goals to
 * start, the test file mocks `startRole`, which would look for the built command beside the source.
 */
export async function chatWorld(options) {
  const w = await world(options);
  for (const [name, value] of Object.entries(w.env)) vi.stubEnv(name, value);
  const chats = [];
  onTestFinished(async () => {
    await Promise.all(chats.map((chat) => chat.close()));
    for (const { state } of client.list().runs) await client.pause(state.id);
    vi.unstubAllEnvs();
  });

  async function open(more = {}) {
    const outputs = [];
    const show = (output) => outputs.push(output);
    const chat = new Chat({ here: w.dir, settings: {}, overrides: {}, show, ...more });
    chats.push(chat);
    await chat.open();
    const events = (type) => outputs.filter(({ event }) => event?.type === type).map(({ event }) => event);
    const told = (from = 0) =>
      outputs
        .slice(from)
        .flatMap(({ type, lines = [], text, patch }) =>
          type === "markdown" || type === "diff" ? (text ?? patch) : lines.map((line) => line.text),
        )
        .join("\n");
    return {
      chat,
      outputs,
      events,
      told,
      event: (type, nth = 0) => until(() => events(type)[nth]),
      /** Gives what the chat itself said in answer. */
      async type(text) {
        const from = outputs.length;
        await chat.submit(text);
        return told(from);
      },
      async finish(text) {
        await chat.submit(text);
        await chat.settled();
      },
    };
  }
  return { ...w, open };
}
