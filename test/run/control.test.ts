import { once } from "node:events";
import { connect, createServer, type Socket } from "node:net";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test, vi } from "vitest";
import { Audience } from "../../src/phases/approvals/audience.ts";
import { call } from "../../src/run/control/connect.ts";
import { ControlServer } from "../../src/run/control/server.ts";
import { EMPTY_STATE } from "../../src/schema/fold/state.ts";
import { scratch } from "../support/scratch.ts";

const newFolder = () => ({ socket: `${scratch({})}/socket` });

/** Gives why the call was refused, or "served". */
async function ask(folder, method, params, onText?) {
  let socket: Socket;
  onTestFinished(() => socket?.destroy());
  return new Promise((resolve) => {
    call(folder, method, params, { onAnswer: (refusal) => resolve(refusal ?? "served"), onText }).then(
      (opened) => {
        socket = opened;
      },
    );
  });
}

async function liveRun() {
  const journal = { folder: newFolder(), state: { ...EMPTY_STATE, seq: 7 }, record: vi.fn() };
  const server = new ControlServer({ journal, pause() {} }, new Audience());
  await server.listen();
  onTestFinished(() => server.close());
  return { ...journal, server };
}

test("a run's socket serves a request, says why it refuses one, and streams text to a watcher", async () => {
  const { folder, record, server } = await liveRun();
  expect(await ask(folder, "say", { text: "use tabs" })).toBe("served");
  expect(record.mock.calls).toMatchObject([[{ type: "message.added", text: "use tabs" }]]);
  expect(await ask(folder, "say", { text: " " })).toMatch(/nothing to say/);
  expect(await ask(folder, "dance", {})).toMatch(/does not know "dance". Pause it/);

  const onText = vi.fn();
  await ask(folder, "watch", { answers: false }, onText);
  server.stream("Hel");
  await vi.waitFor(() => expect(onText).toHaveBeenCalledWith({ text: "Hel", after: 7 }));
});

test("it answers mistakes with the errors of app-server, and goes on listening", async () => {
  const socket = connect((await liveRun()).folder.socket);
  const lines = createInterface(socket)[Symbol.asyncIterator]();
  const codes = [];
  for (const line of ["{", '{"id":1}', '{"jsonrpc":"2.0","id":2,"method":"say","params":{"text":5}}']) {
    socket.write(`${line}\n`);
    codes.push(JSON.parse((await lines.next()).value).error.code);
  }
  expect(codes).toEqual([-32700, -32600, -32602]);
});

test("a process of release 0.1.0, which answers in its own forms, can still be steered and watched", async () => {
  const folder = newFolder();
  const answers = {
    say: ['{"type":"accepted"}'],
    answer: ['{"type":"refused","reason":"Nothing to approve."}'],
    watch: ['{"type":"text","text":"Hel","after":7}', '{"type":"accepted"}'],
  };
  const old = createServer((socket) =>
    createInterface(socket).on("line", (line) =>
      socket.write(`${answers[JSON.parse(line).method].join("\n")}\n`),
    ),
  );
  await once(old.listen(folder.socket), "listening");
  onTestFinished(() => void old.close());

  expect(await ask(folder, "say", { text: "hello" })).toBe("served");
  expect(await ask(folder, "answer", {})).toBe("Nothing to approve.");
  const onText = vi.fn();
  await ask(folder, "watch", { answers: false }, onText);
  expect(onText.mock.calls).toEqual([[{ text: "Hel", after: 7 }]]);
});
