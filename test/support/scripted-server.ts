import { once } from "node:events";
import { createServer } from "node:http";

/**
 * A model that follows a script, behind a real HTTP server on loopback. It refuses what providers refuse.
 *
 * `script(request)` gives an answer: `{ text, calls, finish, usage: false }`, an error
 * `{ status, body, headers }`, a stream that stops halfway `{ cut: true }`, or silence `{ hang: true }`.
 */
export async function scriptedServer(script, { window = 128_000 } = {}) {
  const requests = [];
  const refusals = [];
  let callCount = 0;

  const server = createServer(async (incoming, response) => {
    const raw = Buffer.concat(await incoming.toArray().catch(() => [])).toString();
    if (raw === "") return;
    const body = JSON.parse(raw);
    const tokens = Math.ceil(raw.length / 4);
    const refusal = incoming.url.endsWith("/chat/completions")
      ? refuse(body, tokens, window)
      : { message: "No such route" };
    if (refusal) {
      refusals.push(refusal.message);
      return sendError(response, { status: 400, body: { error: refusal } });
    }
    const request = describe(body, incoming.headers);
    requests.push(request);
    const answer = await script(request);
    if (answer.status) return sendError(response, answer);
    const calls = (answer.calls ?? []).map((call) => ({ id: `call_${++callCount}`, ...call }));
    if (!answer.hang) sendStream(response, { ...answer, calls }, tokens);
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
function describe(body, headers) {
  const [system, ...rest] = body.messages;
  const messages = rest.map(({ role, content, tool_calls = [], tool_call_id }) => ({
    role,
    text: content ?? "",
    call: tool_call_id,
    calls: tool_calls.map(({ id, function: call }) => ({
      id,
      name: call.name,
      args: JSON.parse(call.arguments),
    })),
  }));
  return {
    body,
    headers,
    phase: headers["x-untildone-phase"],
    system: system.content,
    messages,
    last: messages.at(-1).text,
    text: [system.content, ...messages.map(({ text }) => text)].join("\n"),
  };
}

function refuse(body, tokens, window) {
  if (tokens > window) {
    const message = `This model's maximum context length is ${window} tokens. However, your messages resulted in ${tokens} tokens.`;
    return { message, code: "context_length_exceeded" };
  }
  let unanswered = [];
  for (const message of [...body.messages, { role: "end" }]) {
    if (message.role === "tool") {
      if (!unanswered.includes(message.tool_call_id)) return { message: "A tool message answers no call" };
      unanswered = unanswered.filter((id) => id !== message.tool_call_id);
      continue;
    }
    if (unanswered.length > 0) return { message: `Tool calls have no result: ${unanswered}` };
    const calls = message.tool_calls ?? [];
    if (message.role === "assistant" && !message.content && calls.length === 0)
      return { message: "An assistant message is empty" };
    if (!calls.every((call) => isJsonObject(call.function.arguments)))
      return { message: "Arguments in the history are not a JSON object" };
    unanswered = calls.map(({ id }) => id);
  }
  return body.messages.at(-1).role === "assistant"
    ? { message: "The last message is the assistant's" }
    : undefined;
}

function isJsonObject(text) {
  try {
    return JSON.parse(text).constructor === Object;
  } catch {
    return false;
  }
}

function sendError(response, { status, body = { error: { message: `Scripted error ${status}` } }, headers }) {
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}

function sendStream(response, { text, calls, finish, cut, usage }, tokens) {
  const send = (chunk) =>
    response.write(`data: ${JSON.stringify({ object: "chat.completion.chunk", ...chunk })}\n\n`);
  const delta = (delta, finish_reason = null) => send({ choices: [{ index: 0, delta, finish_reason }] });
  response.writeHead(200, { "content-type": "text/event-stream" });
  delta({ role: "assistant", content: text ?? "" });
  for (const [index, { id, name, args }] of calls.entries()) {
    const json = typeof args === "string" ? args : JSON.stringify(args);
    const half = Math.floor(json.length / 2);
    delta({
      tool_calls: [{ index, id, type: "function", function: { name, arguments: json.slice(0, half) } }],
    });
    delta({ tool_calls: [{ index, function: { arguments: json.slice(half) } }] });
  }
  if (cut) return response.end();
  delta({}, finish ?? (calls.length > 0 ? "tool_calls" : "stop"));
  if (usage !== false) send({ choices: [], usage: { prompt_tokens: tokens, completion_tokens: 20 } });
  response.end("data: [DONE]\n\n");
}
