/** What every provider refuses, whatever the wire. */
export function refuseHistory({ messages, body }) {
  if (hasHalfAPair([body, messages])) return "The body holds half of a surrogate pair";
  const seen = new Set();
  let unanswered = [];
  for (const { role, text, call, calls } of [...messages, { role: "end", calls: [] }]) {
    if (role === "tool") {
      if (!unanswered.includes(call)) return "A tool message answers no call";
      unanswered = unanswered.filter((id) => id !== call);
      continue;
    }
    if (unanswered.length > 0) return `Tool calls have no result: ${unanswered}`;
    if (role === "assistant" && !text && calls.length === 0) return "An assistant message is empty";
    for (const { id, name, args } of calls) {
      if (typeof args !== "object" || args === null || Array.isArray(args))
        return "Arguments in the history are not a JSON object";
      if (!/^[\w-]{1,64}$/.test(name)) return `"${name}" is not the name of a function`;
      if (!/^[\w-]{1,40}$/.test(id) || seen.has(id)) return `The call id "${id}" is malformed or used twice`;
      seen.add(id);
    }
    unanswered = calls.map(({ id }) => id);
  }
  return messages.at(-1).role === "assistant" ? "The last message is the assistant's" : undefined;
}

function hasHalfAPair(value) {
  if (typeof value === "string") return /\p{Surrogate}/u.test(value);
  return typeof value === "object" && value !== null && Object.entries(value).flat().some(hasHalfAPair);
}

export function parsed(json) {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

/** Content may be a string, or a list of parts. */
export const textOf = (content) =>
  Array.isArray(content) ? content.map(({ text }) => text ?? "").join("") : (content ?? "");

export const halves = (text) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];

/** Stands for a signature or encryption: it fits this text and no other. */
export const sealed = (thinking) => Buffer.from(`sealed ${thinking}`).toString("base64");
