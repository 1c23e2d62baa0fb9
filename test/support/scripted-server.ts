import { once } from "node:events";
import { createServer } from "node:http";
import { anthropic } from "./wires/anthropic.ts";
import { chat } from "./wires/chat.ts";
import { refuseHistory } from "./wires/history.ts";
import { overflowOf } from "./wires/providers.ts";
import { responses } from "./wires/responses.ts";

const WIRES = { "/v1/chat/completions": chat, "/v1/responses": responses, "/v1/messages": anthropic };

/**
 * A model that follows a script, behind a real HTTP server on loopback. It speaks all three wires, and refuses
 * what providers refuse; given a `provider`, it has that one's habits and demands too.
 *
 * `script(request)` gives an answer: `{ text, calls, thinking, finish, usage }`, an error
 * `{ status, body, headers }`, a stream that stops halfway `{ cut: true }` or falls silent there
 * `{ stall: true }`, silence `{ hang: true }`, a stream of its own `{ events }`, or `{ respond(response) }`.
 * `usage` is false for none, or any of `{ input, output, cached, written, reasoning, cost }`, and in `more` any other
 * fields of the chat wire. `models(request)` gives the entries of its list of models.
 */
export async function scriptedServer(
  script,
  { window = 128_000, provider = "plain", remember = true, checksSeals = true, models } = {},
) {
  const requests = [];
  const refusals = [];
  /** By the id of a reply's first call: the reasoning that must come back with it. */
  const thoughts = new Map();
  let callCount = 0;

  const server = createServer(async (incoming, response) => {
    const raw = Buffer.concat(await incoming.toArray().catch(() => [])).toString();
    if (models && /\/models(\?|$)/.test(incoming.url))
      return sendError(response, { status: 200, body: { data: await models(incoming) } });
    if (raw === "") return response.writeHead(404).end();
    const refuse = (error) => {
      refusals.push(JSON.stringify(error.body));
      sendError(response, error);
    };
    const wire = WIRES[new URL(incoming.url, "http://server").pathname];
    if (!wire) return refuse({ status: 404, body: { error: { message: "No such route" } } });

    const request = describe(wire, raw, incoming);
    const tokens = Math.ceil(raw.length / 4);
    if (tokens > window)
      return refuse(overflowOf(wire === anthropic ? "anthropic" : provider, window, tokens));
    const message = refuseHistory(request) ?? wire.refuse(request, { provider, thoughts, checksSeals });
    if (message) {
      const status = { mistral: 422, llamacpp: 500 }[provider] ?? 400;
      return refuse({ status, body: { type: "error", error: { type: "invalid_request_error", message } } });
    }

    if (remember) requests.push(request);
    const answer = await script(request);
    if (answer.status) return sendError(response, answer);
    if (answer.respond) return answer.respond(response);
    if (answer.hang) return;

    const newId = () =>
      provider === "mistral" ? String(++callCount).padStart(9, "M") : `call_${++callCount}`;
    const calls = (answer.calls ?? []).map(({ id = newId(), name, args }) => ({
      id,
      name,
      json: typeof args === "string" ? args : JSON.stringify(args),
    }));
    if (answer.thinking && calls[0]) thoughts.set(calls[0].id, answer.thinking);
    const usage = answer.usage !== false && {
      ...{ input: tokens, output: 20, cached: 0, written: 0, reasoning: 0 },
      ...answer.usage,
    };
    const { middle, end } = answer.events
      ? { middle: answer.events, end: [] }
      : wire.stream({ ...answer, calls, usage }, provider);
    response.writeHead(200, { "content-type": "text/event-stream" });
    if (provider === "deepseek") response.write(": keep-alive\n\n");
    response.write(middle.map(frame).join(""));
    if (!answer.stall) response.end(answer.cut ? "" : end.map(frame).join(""));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    requests,
    refusals,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}

/** A request as scripts and tests see it, whatever its wire. */
function describe(wire, raw, { headers, url }) {
  const body = JSON.parse(raw);
  const { system, messages } = wire.read(body);
  return {
    url,
    body,
    headers,
    phase: headers["x-untildone-phase"],
    attempt: Number(headers["x-untildone-attempt"]) || undefined,
    system,
    messages,
    last: messages.at(-1).text,
    text: [system, ...messages.map(({ text }) => text)].join("\n"),
  };
}

export function frame(event) {
  if (typeof event === "string") return `data: ${event}\n\n`;
  return `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`;
}

function sendError(response, { status, body = { error: { message: `Scripted error ${status}` } }, headers }) {
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}
