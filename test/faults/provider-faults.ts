import { frame } from "../support/scripted-server.ts";
import { chat } from "../support/wires/chat.ts";

const NOW = { "retry-after": "0" };
const error = (status, message, code) => ({ status, body: { error: { message, code } }, headers: NOW });
const delta = (delta) => ({ choices: [{ delta }] });

/** The events of an answer on the chat wire, to be sent in some other way. */
function eventsOf({ text, calls = [] }) {
  const sent = calls.map(({ id, name, args }) => ({ id, name, json: JSON.stringify(args) }));
  return chat.stream({ text, calls: sent, usage: false }, "plain");
}

/** Each gives what to send in place of the model's answer, this once. */
const PASSING = [
  () => error(500, "Internal error"),
  () => error(503, "Overloaded"),
  () => error(429, "Slow down"),
  () => error(429, "You exceeded your quota", "insufficient_quota"),
  () => error(402, "Wait for your requests to settle", "in_flight_budget_exhausted"),
  () => error(400, "Output blocked by a filter"),
  () => error(400, "Failed to call a function", "tool_use_failed"),
  (answer) => ({ ...answer, cut: true }),
  (answer) => ({ ...answer, stall: true }),
  (answer) => ({ ...answer, finish: "content_filter" }),
  (answer) => ({ events: [...eventsOf(answer).middle, "[DONE]"] }),
  (answer) => {
    const { middle, end } = eventsOf(answer);
    const empties = (answer.calls ?? []).map(({ id, name }, index) =>
      delta({ tool_calls: [{ index, id, function: { name, arguments: "{}" } }] }),
    );
    return { events: [...empties, ...middle, ...end] };
  },
  () => ({ text: '<invoke name="bash"><parameter name="command">ls</parameter></invoke>' }),
  () => ({
    respond: (response) => response.write(frame(delta({ reasoning: "Let me think again. " })).repeat(1000)),
  }),
];

/** Each is given the request that it begins with, and gives its rule for all requests from then on. */
const LASTING = [
  ...[400, 500].map((status) => ({ messages }) => {
    const poisoned = messages.findLast(({ calls }) => calls.length > 0)?.calls[0].id;
    return (request) =>
      poisoned &&
      request.messages.some(({ call }) => call === poisoned) &&
      error(status, "Cannot parse the call");
  }),
  () =>
    ({ messages }) =>
      /(tool|user),user/.test(messages.map(({ role }) => role).join()) && error(500, "Roles must alternate"),
  () =>
    ({ body }) =>
      JSON.stringify(body).length > 24_000 && error(400, "Error 1210"),
];

/** Spoils this share of the requests to act: the plan is left alone, since a server that has never replied is given up on. */
export function faultsFrom(random, chance) {
  const rules = [];
  let inARow = 0;
  const faults = {
    count: 0,
    answer(request, answer) {
      if (request.phase !== "act") return answer;
      const isRefused = () => rules.map((rule) => rule(request)).find(Boolean);
      // A server that fails for long enough is rightly given up on.
      if (!isRefused() && inARow < 3 && random() < chance) {
        faults.count += 1;
        inARow += 1;
        const index = Math.floor(random() * (PASSING.length + LASTING.length));
        if (index < PASSING.length) return PASSING[index](answer);
        rules.push(LASTING[index - PASSING.length](request));
      }
      if (!isRefused()) inARow = 0;
      return isRefused() || answer;
    },
  };
  return faults;
}
