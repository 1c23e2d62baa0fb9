import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { innerLoop } from "../support/inner-loop.ts";
import { inOrder } from "../support/script.ts";

/** A folder of files `{ name, wire, exchanges: [{ request, stream }] }`: what real providers were sent, and replied. */
const FOLDER = process.env.UNTILDONE_RECORDINGS;
const recordings = (FOLDER ? readdirSync(FOLDER) : [])
  .filter((file) => file.endsWith(".json"))
  .map((file) => JSON.parse(readFileSync(join(FOLDER, file), "utf8")));

const objectsIn = (value) =>
  typeof value === "object" && value ? [value, ...Object.values(value).flatMap(objectsIn)] : [];
const historyOf = ({ messages, input }) => objectsIn(messages ?? input);

function callsIn(body) {
  return historyOf(body).flatMap(({ type, function: inner, name, input, arguments: json }) => {
    if (type === "tool_use") return [[name, input]];
    if (type === "function_call") return [[name, JSON.parse(json)]];
    return inner ? [[inner.name, JSON.parse(inner.arguments)]] : [];
  });
}

const sealsIn = (body) =>
  historyOf(body).flatMap(({ signature, encrypted_content }) => signature || encrypted_content || []);

test("there are recordings to play", ({ skip }) => {
  skip(!FOLDER, "needs UNTILDONE_RECORDINGS, a folder of recorded replies");
  expect(recordings.length).toBeGreaterThan(0);
});

test.for(recordings)(
  "$name is understood, and goes back as its provider accepted it",
  async ({ wire, exchanges }) => {
    const [, second] = exchanges.map(({ request }) =>
      typeof request === "string" ? JSON.parse(request) : request,
    );
    const answers = exchanges.map(({ stream }) => ({ respond: (response) => response.end(stream) }));
    const loop = await innerLoop({
      script: inOrder(answers),
      settings: { model: `recorded/${second.model}` },
      files: { providers: (base_url) => ({ recorded: { base_url, wire } }) },
      checksSeals: false,
    });
    await loop.converse();

    const { body } = loop.server.requests[1];
    expect(callsIn(second).length).toBeGreaterThan(0);
    expect(callsIn(body)).toEqual(callsIn(second));
    expect(sealsIn(body)).toEqual(expect.arrayContaining(sealsIn(second)));
    expect(loop.all("request.failed")).toEqual([]);
    expect(loop.all("reply.received")).toMatchObject([
      { cut_off: false },
      { text: expect.stringMatching(/\w/), calls: [] },
    ]);
  },
);
