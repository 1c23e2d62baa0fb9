export const say = (text) => ({ text });
export const call = (name, args) => ({ calls: [{ name, args }] });
export const bash = (command) => call("bash", { command });
export const write = (path, content) => call("write", { path, content });
export const edit = (path, old_string, new_string) => call("edit", { path, old_string, new_string });

/** Gives these answers in order, then `rest` for ever. An answer may be a function of the request. */
export function inOrder(answers, rest = say("I am done.")) {
  let next = 0;
  return (request) => {
    const answer = answers[next++] ?? rest;
    return typeof answer === "function" ? answer(request) : answer;
  };
}

/** A script from one for each phase. Plans, summaries and reviews that a test does not care about are plain. */
export function phases({
  act,
  plan = () => say("1. Mend the code"),
  compact = () => say("I was mending the code."),
  review = () => say("No concerns."),
}) {
  return (request) => ({ act, plan, compact, review })[request.phase](request);
}

/** A review that allows every change to a test that it is asked about. */
export const allowingAll = ({ messages }) =>
  messages.at(-1).role === "tool"
    ? say("No concerns.")
    : call("allow_test_changes", { paths: ["**"], reason: "The objective calls for it." });

/** The usual script: a plain plan, then these actions. */
export const acting = (answers, rest) => phases({ act: inOrder(answers, rest) });

/** Each of these actions in a round of its own. */
export const rounds = (actions) => actions.flatMap((action) => [action, say("That should do it.")]);

/** A script for each attempt, by its number. The run's own requests go to `0`, or get plain answers. */
export function byAttempt(scripts) {
  const plain = acting([]);
  return (request) => (scripts[request.attempt ?? 0] ?? plain)(request);
}
