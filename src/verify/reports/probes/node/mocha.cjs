const { inspect } = require("node:util");
const { claim, describe, titlePattern, watch } = require("./channel.cjs");

module.exports = function probeMocha(Mocha) {
  const { loadFilesAsync, run } = Mocha.prototype;
  let outermost;
  let record;

  /** Not before now, because the `mocha` command may only be there to start another Node with flags. */
  function isOurs(mocha) {
    if (outermost) return mocha === outermost && record;
    outermost = mocha;
    record = claim("mocha");
    if (record) adjust(mocha);
    return record;
  }

  Mocha.prototype.loadFilesAsync = async function (...args) {
    if (!isOurs(this)) return loadFilesAsync.apply(this, args);
    let loading = ".";
    this.suite.on("pre-require", (_context, file) => {
      loading = file;
    });
    const onExit = () => record.loadError(loading, "process.exit() was called while the file was loading.");
    process.once("exit", onExit);
    try {
      return await loadFilesAsync.apply(this, args);
    } catch (error) {
      record.loadError(loading, describe(error));
      throw error;
    } finally {
      process.off("exit", onExit);
    }
  };

  Mocha.prototype.run = function (...args) {
    const ours = isOurs(this);
    if (ours) neverBail(this.suite);
    const runner = run.apply(this, args);
    if (ours) follow(runner, record);
    return runner;
  };
  return Mocha;
};

function adjust(mocha) {
  mocha.options.bail = false;
  if (watch.only?.file) mocha.grep(new RegExp(titlePattern(watch.only.title)));
}

function neverBail(suite) {
  suite.bail(false);
  suite.suites.forEach(neverBail);
}

function follow(runner, record) {
  // A test can fail after it has passed, by calling `done` twice, so nothing is written until the end.
  const outcomes = new Map();
  const keyOf = (test) => test.retriedTest?.()?.id ?? test.id ?? test;
  const note = (test, status, message) => {
    if (outcomes.get(keyOf(test))?.status === "failed") return;
    outcomes.set(keyOf(test), {
      title: test.titlePath().join(" > "),
      file: test.file ?? undefined,
      status,
      message,
    });
  };
  runner.on("pass", (test) => note(test, "passed"));
  runner.on("pending", (test) => note(test, "skipped"));
  runner.on("fail", (failed, error) => {
    if (failed.type === "test") return note(failed, "failed", explain(error));
    const message = `${failed.title}: ${explain(error)}`;
    const prevented = [];
    failed.parent?.eachTest?.((test) => test.state || test.isPending() || prevented.push(test));
    if (prevented.length === 0) record.loadError(failed.file ?? ".", message);
    for (const test of prevented) note(test, "failed", message);
  });
  const flush = () => {
    for (const outcome of outcomes.values()) record.test(outcome);
    outcomes.clear();
  };
  process.on("exit", flush);
  runner.once("end", flush);
}

function explain(error) {
  const hidesValues = error?.showDiff && error.code !== "ERR_ASSERTION";
  const values = hidesValues
    ? `\nexpected: ${inspect(error.expected)}\nactual: ${inspect(error.actual)}`
    : "";
  return describe(error) + values;
}
