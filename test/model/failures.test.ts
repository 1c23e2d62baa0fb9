import { afterEach, expect, test, vi } from "vitest";
import { chooseModel } from "../../src/model/choose.ts";
import { SilenceWatch } from "../../src/model/http/silence.ts";
import { innerLoop } from "../support/inner-loop.ts";

afterEach(() => vi.useRealTimers());

const error = (status, fields, headers) => ({
  status,
  body: { error: { message: "No.", ...fields } },
  headers,
});
const finishing = (finish_reason, rest) => ({
  events: [{ choices: [{ delta: {}, finish_reason }], ...rest }],
});
const page = (status, html) => ({
  respond: (response) => response.writeHead(status, { "content-type": "text/html" }).end(html),
});
const inHours = (hours) => new Date(Date.now() + hours * 3600_000);

/** What one request comes to, when the server gives `answer`. */
async function failureOf(answer, model = "deepseek/deepseek-flash") {
  await innerLoop({ script: () => (typeof answer === "function" ? answer() : answer), settings: { model } });
  const request = {
    system: "Hi.",
    messages: [{ role: "user", text: "Hi." }],
    tools: [],
    run: "r",
    phase: "act",
  };
  const { signal } = new AbortController();
  const { failure, message } = await (await chooseModel({ model }))
    .complete({ ...request, signal, onText() {} })
    .catch((error) => error);
  return { ...failure, message };
}

const GEMINI_LIMIT = {
  code: 429,
  message: "You exceeded your current quota, please check your plan and billing details.",
  details: [{ "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay: "41s" }],
};

test.for([
  ["retry-after-ms", error(429, {}, { "retry-after-ms": "90000", "retry-after": "1" }), 90],
  ["Retry-After in seconds", error(503, {}, { "retry-after": "120" }), 120],
  ["Retry-After as a date", () => error(429, {}, { "retry-after": inHours(1).toUTCString() }), 3600],
  [
    "a spent rate limit's header",
    error(429, {}, { "x-ratelimit-remaining-tokens": "0", "x-ratelimit-reset-tokens": "6m30s" }),
    390,
  ],
  ["a usage limit's field", error(429, { type: "usage_limit_reached", resets_in_seconds: 10_800 }), 10_800],
  [
    "a usage limit's words",
    error(403, { message: "Usage limit reached. It resets in 3 hours and 5 minutes." }),
    11_100,
  ],
  [
    "OpenRouter's metadata",
    () => error(429, { metadata: { headers: { "X-RateLimit-Reset": `${+inHours(2)}` } } }),
    7200,
  ],
  [
    "Gemini's retryDelay, in an array and worded as a bill",
    { status: 429, body: [{ error: GEMINI_LIMIT }] },
    41,
  ],
  [
    "OpenRouter's 402 for requests in flight",
    error(402, { metadata: { reason: "in_flight_budget_exhausted", headers: { "Retry-After": "120" } } }),
    120,
  ],
  ["a number too large for any date", error(429, {}, { "retry-after-ms": "1e300" }), 31 * 86_400],
])("the time to wait is read from %s", async ([, answer, seconds]) => {
  const { kind, retrySeconds } = await failureOf(answer);
  expect(kind).toBe("outage");
  expect(retrySeconds).toBeLessThanOrEqual(seconds);
  expect(retrySeconds).toBeGreaterThan(seconds - 30);
});

test.for([
  ["a 500", error(500), "500: No."],
  ["a 500 that speaks of a missing model", error(500, { message: "model runner not found" }), "runner"],
  ["a 400 with x-should-retry", error(400, {}, { "x-should-retry": "true" }), "400"],
  ["a gateway's page", page(502, "<html><title>Bad gateway</title></html>"), "502: Bad gateway"],
  ["DeepSeek's lack of resources", finishing("insufficient_system_resource"), "insufficient_system_resource"],
  [
    "an error with the status 200",
    error(200, { code: 502, metadata: { raw: "Upstream is down" } }),
    "Upstream is down",
  ],
  [
    "an error in mid-stream",
    finishing("error", { error: { code: 502, message: "Provider left" } }),
    "Provider left",
  ],
  ["the finish reason error alone", finishing("error"), "broke off"],
  ["a stream that is not JSON", { events: ["{oops"] }, "broke off"],
  [
    "a connection that is reset",
    { respond: (response) => response.write("data: {}\n\n", () => response.destroy()) },
    "broke off",
  ],
  [
    "Anthropic's overload",
    { events: [{ type: "error", error: { type: "overloaded_error", message: "Overloaded" } }] },
    "Overloaded",
    "anthropic/x",
  ],
  [
    "a failed response",
    { events: [{ type: "response.failed", response: { error: { code: "server_error", message: "Oops" } } }] },
    "Oops",
    "openai/x",
  ],
])("%s is waited out", async ([, answer, words, model]) => {
  expect(await failureOf(answer, model)).toMatchObject({
    kind: "outage",
    message: expect.stringContaining(words),
  });
});

test.for([
  ...[
    "insufficient_quota",
    "credit_balance_exhausted",
    "organization_usage_limit_exceeded",
    "project_spend_limit_exceeded",
  ].map((code) => [code, error(429, { code }, { "retry-after": "1" }), "Add credit"]),
  ["a 402", error(402, { message: "Insufficient Balance" }), "Insufficient Balance. Add credit"],
  ["a low credit balance", error(400, { message: "Your credit balance is too low" }), "Add credit"],
  [
    "a bad key",
    error(401, { message: "Bad key: the-key-of-deepseek" }),
    "Bad key: [key]. Check the key in DEEPSEEK_API_KEY.",
  ],
  [
    "Gemini's bad key",
    { status: 400, body: [{ error: { message: "No", details: [{ reason: "API_KEY_INVALID" }] } }] },
    "Check the key",
  ],
  ["an unknown model", error(404, { code: "model_not_found" }), "--model"],
  ["a wrong path", page(404, "Not here"), "serves the chat wire"],
  [
    "a server started without tools",
    error(500, { message: "tools param requires --jinja flag" }),
    "Start the server again",
  ],
  ["an event larger than any reply", { events: ["x".repeat(9e6)] }, "8 MB an event"],
])("%s needs a person", async ([, answer, words]) => {
  expect(await failureOf(answer)).toMatchObject({ kind: "fatal", message: expect.stringContaining(words) });
});

test.for([
  ["a 500 with x-should-retry: false", error(500, {}, { "x-should-retry": "false" }), "500"],
  ["a flat error", { status: 400, body: { object: "error", message: "Bad sampling" } }, "400: Bad sampling"],
  ["a moderator's 403", error(403, { message: "Flagged" }), "Flagged"],
  [
    "an error of policy in mid-stream",
    {
      events: [{ type: "response.failed", response: { error: { code: "bio_policy", message: "Flagged" } } }],
    },
    "Flagged",
    "openai/x",
  ],
  [
    "Anthropic's stop reason for a refusal",
    {
      events: [
        { type: "message_delta", delta: { stop_reason: "refusal", stop_details: { category: "cyber" } } },
      ],
    },
    "declined to reply: cyber.",
    "anthropic/x",
  ],
])("%s concerns only that request", async ([, answer, words, model]) => {
  expect(await failureOf(answer, model)).toMatchObject({
    kind: "refused",
    message: expect.stringContaining(words),
  });
});

test.for([
  [
    "a maximum prompt length",
    error(400, { message: "This model's maximum prompt length is 131072" }),
    131_072,
  ],
  ["the name of llama.cpp's setting", error(400, { message: "n_keep: 5000 >= n_ctx: 4096" }), 4096],
  ["its code alone", error(400, { code: "context_length_exceeded" }), undefined],
  [
    "a configured limit",
    error(400, { message: "Input tokens exceed the configured limit of 272000 tokens." }),
    272_000,
  ],
  [
    "a limit a minute",
    error(429, { message: "Request too large for x on tokens per min (TPM): Limit 30000, Requested 41000." }),
    30_000,
  ],
  ["llama.cpp's 400", error(400, { type: "exceed_context_size_error", n_ctx: 4096 }), 4096],
  [
    "an upstream's error",
    error(400, { metadata: { raw: '{"error":{"message":"prompt is too long: 9 tokens > 5000 maximum"}}' } }),
    5000,
  ],
  [
    "a flat error in mid-stream",
    { events: [{ object: "error", message: "maximum context length is 2048 tokens" }] },
    2048,
  ],
])("an overflow is known by %s", async ([, answer, window]) => {
  expect(await failureOf(answer)).toMatchObject({ kind: "overflow", window });
});

test("a page in place of the API counts as no answer", async () => {
  expect(await failureOf(page(200, "<h1>Sign in</h1>"))).toMatchObject({ kind: "unreachable" });
});

function watching(limitSeconds) {
  vi.useFakeTimers();
  const reasons = [];
  return { reasons, watch: new SilenceWatch(limitSeconds, (reason) => reasons.push(reason)) };
}

test("keep-alives hold a request open past the limit on silence, but not for ever", () => {
  const { reasons, watch } = watching(600);
  const minutes = (count) => {
    for (let minute = 0; minute < count; minute++) {
      watch.heardByte();
      vi.advanceTimersByTime(60_000);
    }
  };
  minutes(29);
  expect(reasons).toEqual([]);
  minutes(2);
  expect(reasons[0]).toBe("only keep-alives came for 30m");
});

test.for([
  ["is given up soon if it is dead", false, "nothing came after the machine woke"],
  ["goes on if it is alive", true, undefined],
])("after a sleep, a stream %s", ([, isAlive, reason]) => {
  const { reasons, watch } = watching(600);
  vi.setSystemTime(inHours(1));
  vi.advanceTimersByTime(5000);
  if (isAlive) watch.heardByte();
  vi.advanceTimersByTime(60_000);
  expect(reasons[0]).toBe(reason);
});

test("a local model may take over ten minutes to its first token", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval", "setTimeout", "clearTimeout", "Date"] });
  const script = () => {
    vi.advanceTimersByTime(20 * 60_000);
    return { text: "At last." };
  };
  const loop = await innerLoop({ script });
  await loop.converse();
  expect(loop.all("request.failed")).toEqual([]);
});
