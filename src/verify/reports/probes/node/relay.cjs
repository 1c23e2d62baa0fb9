// For the probes that stand between a command and a runner that is not written in JavaScript.
const { constants } = require("node:os");

/** Passes signals down to the child, and its way of ending up. */
function relay(child, onEnd) {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(signal));
  // A reader that has gone, such as `head`, must not cost the results.
  process.stdout.on("error", () => {});
  child.on("error", (error) => {
    process.stderr.write(`${error.message}\n`);
    process.exit(127);
  });
  child.on("close", (code, signal) => {
    onEnd?.();
    process.exitCode = code ?? 128 + constants.signals[signal];
  });
}

module.exports = { relay };
