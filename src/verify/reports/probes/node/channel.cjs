// What every probe under Node shares: the way out for results, and the way to hide from the tests.
const { openSync, writeSync } = require("node:fs");
const { delimiter, join } = require("node:path");
const { inspect } = require("node:util");
const watch = require("../watch.json");

const MAX_TEXT = 8000;
/** A test that asserts in an endless loop must not fill the disk. */
const MAX_KEPT = 256 * 1024 * 1024;
const results = join(__dirname, "../results");
let claimed = false;

/** Makes this process the one that reports. Gives nothing if a runner in it has done so already. */
function claim(name) {
  if (claimed) return undefined;
  claimed = true;
  withdraw();
  return recorder(name);
}

function recorder(name) {
  const keep = keeper("records");
  const write = (record) => keep(`${JSON.stringify({ ...record, message: cut(record.message) })}\n`);
  write({ is: "runner", name });
  return {
    test: (test) => write({ is: "test", ...test }),
    assertion: (assertion) => write({ is: "assertion", ...assertion }),
    loadError: (path, message) => write({ is: "load-error", file: path, message }),
  };
}

/** Gives a writer to a new file of results. It is unbuffered, as the process may be killed or may call exit. */
function keeper(kind) {
  const file = openSync(join(results, `${Date.now()}-${process.pid}.${kind}`), "a");
  let room = MAX_KEPT;
  return (data, { always } = {}) => {
    if (room > 0 || always) room -= writeSync(file, data);
  };
}

/** Hides the probes from the tests, which may start runners of their own. */
function withdraw() {
  const without = (entry) => (list) =>
    list
      .split(delimiter)
      .filter((each) => each !== entry)
      .join(delimiter);
  change("PATH", without(watch.bin));
  change("PYTHONPATH", without(watch.python));
  change("NODE_OPTIONS", (options) => options.replace(watch.preload, "").trim());
}

function change(name, edit) {
  const value = edit(process.env[name] ?? "");
  if (value) process.env[name] = value;
  else delete process.env[name];
}

/** The message and stack of anything that can be thrown. */
function describe(error) {
  const { message, stack } = error ?? {};
  if (typeof message !== "string") return typeof error === "string" ? error : inspect(error);
  if (typeof stack !== "string") return message;
  return stack.includes(message) ? stack : `${message}\n${stack}`;
}

function cut(text) {
  return text?.length > MAX_TEXT ? `${text.slice(0, MAX_TEXT / 2)}\n${text.slice(-MAX_TEXT / 2)}` : text;
}

function escaped(text) {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** Matches a title of ours as runners spell it, with a space between a suite and its test. */
function titlePattern(title) {
  return `(^| )${title.split(" > ").map(escaped).join(" (> )?")}$`;
}

module.exports = { claim, describe, escaped, keeper, recorder, results, titlePattern, watch, withdraw };
