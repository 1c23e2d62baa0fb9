// Loaded into every Node process of a check. It does next to nothing until a test runner shows itself.
const Module = require("node:module");
const { delimiter } = require("node:path");
const { Readable } = require("node:stream");

/** Files of runners, and the probe that adjusts what each exports. */
const PROBES = [
  [/\/jest-config\/build\/index\.js$/, "./jest.cjs"],
  [/\/mocha\/lib\/mocha\.c?js$/, "./mocha.cjs"],
  [/\/tape\/lib\/results\.js$/, "./tape.cjs"],
];

if (!require("node:worker_threads").isMainThread) {
  // The main thread speaks for the process.
} else if (process.env.NODE_TEST_CONTEXT) {
  require("./node-test.cjs").inTestFile();
} else if (/\/(\.bin\/vitest|vitest\/vitest\.mjs)$/.test(process.argv[1] ?? "")) {
  require("./vitest.cjs").addReporter();
} else {
  restoreShims();
  awaitModules();
  awaitNodeTest();
}

/** The shim that started this process took itself off PATH, and npm's scripts need it again. */
function restoreShims() {
  const { bin } = require("../watch.json");
  const { PATH } = process.env;
  if (PATH && !PATH.split(delimiter).includes(bin)) process.env.PATH = bin + delimiter + PATH;
}

function awaitModules() {
  const { load } = Module.prototype;
  Module.prototype.load = function (filename, ...rest) {
    const loaded = load.call(this, filename, ...rest);
    const probe = PROBES.find(([pattern]) => pattern.test(filename));
    if (probe) this.exports = require(probe[1])(this.exports);
    return loaded;
  };
}

/**
 * Listens to node:test's own stream of events. A `--test-reporter` would be simpler, but Node refuses to start
 * when the command names a reporter too, unless each has a destination.
 */
function awaitNodeTest() {
  let onEvent = process.execArgv.includes("--test") ? require("./node-test.cjs").listen() : undefined;
  const inherited = Object.getPrototypeOf(Readable.prototype);
  Object.defineProperty(Readable.prototype, "emit", {
    configurable: true,
    writable: true,
    value: function emit(...args) {
      if (
        typeof args[0] === "string" &&
        args[0].startsWith("test:") &&
        this.constructor.name === "TestsStream"
      ) {
        onEvent ??= require("./node-test.cjs").listen();
        onEvent(this, ...args);
      }
      return inherited.emit.apply(this, args);
    },
  });
}
