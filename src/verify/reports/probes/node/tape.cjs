const { fileURLToPath } = require("node:url");
const { inspect } = require("node:util");
const { claim, describe } = require("./channel.cjs");

/** Listens to tape's tests themselves, so that neither a formatter nor a test's printing gets in the way. */
module.exports = function probeTape(Results) {
  const record = claim("tape");
  if (!record) return Results;
  const { push } = Results.prototype;
  let serial = 0;
  let first;
  let running;

  Results.prototype.push = function (test, ...rest) {
    first ??= this;
    if (this === first) follow(test, test.name, callers()[0]);
    return push.call(this, test, ...rest);
  };

  function follow(test, title, file) {
    const group = { group: title, serial: serial++, file };
    test.on("prerun", () => {
      running = group;
    });
    test.on("test", (child) => follow(child, `${title} > ${child.name}`, file));
    test.on("result", (result) => {
      if (typeof result !== "string") record.assertion({ ...group, ...outcomeOf(result) });
    });
  }

  process.on("uncaughtExceptionMonitor", (error) => {
    if (process.listenerCount("uncaughtException") > 0) return;
    const message = describe(error);
    if (running) record.assertion({ ...running, status: "failed", stray: true, message });
    else record.loadError(loading(error) ?? ".", message);
  });
  return Results;
};

function outcomeOf(result) {
  if (result.skip || result.todo) return { status: "skipped" };
  if (result.ok) return { status: "passed" };
  const values = ["expected", "actual"].filter((key) => key in result);
  const lines = values.map((key) => `${key}: ${inspect(result[key], { depth: 6 })}`);
  return {
    status: "failed",
    stray: result.operator === "fail" || (result.operator === "error" && !result.at),
    message: [result.name, ...lines, ...(result.at ? [`    at ${result.at}`] : [])].join("\n"),
  };
}

/** The test file that was being loaded: the outermost of the project's files that the error names. */
function loading(error) {
  return (error?.requireStack?.filter(isProjects) ?? filesIn(String(error?.stack))).at(-1);
}

function callers() {
  return filesIn(String(new Error().stack));
}

function filesIn(stack) {
  const paths = [...stack.matchAll(/(?:\(|at |^)((?:file:\/\/)?\/.*?):\d+(?::\d+\)?)?$/gm)].map(
    (match) => match[1],
  );
  return paths.map((path) => (path.startsWith("file:") ? fileURLToPath(path) : path)).filter(isProjects);
}

function isProjects(path) {
  return !path.includes("/node_modules/") && !path.startsWith(__dirname);
}
