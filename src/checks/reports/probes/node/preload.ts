// Loaded into every Node process of a check. It does next to nothing until a test runner shows itself.
import { Module } from "node:module";
import { delimiter } from "node:path";
import { Readable } from "node:stream";
import { isMainThread } from "node:worker_threads";
import type { Watch } from "./channel.ts";
import type { Listener, TestEvent } from "./node-test.ts";

interface Probe {
  probe(exports: unknown): unknown;
}

/** The part of a module that Node does not document. */
interface Loadable extends Module {
  load(filename: string, ...rest: unknown[]): unknown;
}

/** Files of runners, and the probe that adjusts what each exports. */
const PROBES: [RegExp, () => Probe][] = [
  [/\/jest-config\/build\/index\.js$/, () => require("./jest.ts")],
  [/\/mocha\/lib\/mocha\.c?js$/, () => require("./mocha.ts")],
  [/\/tape\/lib\/results\.js$/, () => require("./tape.ts")],
];
const nodeTest = (): typeof import("./node-test.ts") => require("./node-test.ts");
const vitest = (): typeof import("./vitest.ts") => require("./vitest.ts");

if (!isMainThread) {
  // The main thread speaks for the process.
} else if (process.env.NODE_TEST_CONTEXT) {
  nodeTest().inTestFile();
} else if (/\/(\.bin\/vitest|vitest\/vitest\.mjs)$/.test(process.argv[1] ?? "")) {
  vitest().addReporter();
} else {
  restoreShims();
  awaitModules();
  awaitNodeTest();
}

/** The shim that started this process took itself off PATH, and npm's scripts need it again. */
function restoreShims(): void {
  const { bin }: Watch = require("../watch.json");
  const { PATH } = process.env;
  if (PATH && !PATH.split(delimiter).includes(bin)) process.env.PATH = bin + delimiter + PATH;
}

function awaitModules(): void {
  const prototype = Module.prototype as Loadable;
  const { load } = prototype;
  prototype.load = function (filename, ...rest) {
    const loaded = load.call(this, filename, ...rest);
    const fetchProbe = PROBES.find(([pattern]) => pattern.test(filename))?.[1];
    if (fetchProbe) this.exports = fetchProbe().probe(this.exports);
    return loaded;
  };
}

/**
 * Listens to node:test's own stream of events. A `--test-reporter` would be simpler, but Node refuses to start
 * when the command names a reporter too, unless each has a destination.
 */
function awaitNodeTest(): void {
  let onEvent: Listener | undefined = process.execArgv.includes("--test") ? nodeTest().listen() : undefined;
  const inherited: { emit(...args: unknown[]): boolean } = Object.getPrototypeOf(Readable.prototype);
  Object.defineProperty(Readable.prototype, "emit", {
    configurable: true,
    writable: true,
    value: function emit(this: Readable, ...args: unknown[]): boolean {
      if (
        typeof args[0] === "string" &&
        args[0].startsWith("test:") &&
        this.constructor.name === "TestsStream"
      ) {
        onEvent ??= nodeTest().listen();
        onEvent(this, args[0], args[1] as TestEvent);
      }
      return inherited.emit.apply(this, args);
    },
  });
}
