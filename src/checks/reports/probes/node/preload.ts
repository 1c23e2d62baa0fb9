// Loaded into every Node process of a check. It does next to nothing until a test runner shows itself.
import { existsSync, realpathSync, writeFileSync } from "node:fs";
import { Module } from "node:module";
import { delimiter, dirname, join } from "node:path";
import { Readable } from "node:stream";
import { isMainThread } from "node:worker_threads";
import type { Watch } from "./channel.ts";
import type { Listener, TestEvent } from "./node-test.ts";

interface Probe {
  /** Gets the exports of the runner's module, if it is found by one, and gives what is to stand for them. */
  probe(exports?: unknown): unknown;
}

/** The part of a module that Node does not document. */
interface Loadable extends Module {
  load(filename: string, ...rest: unknown[]): unknown;
}

const watch: Watch = require("../watch.json");
const started = watch.probes.find(({ script }) => script && new RegExp(script).test(process.argv[1] ?? ""));
const nodeTest = (): typeof import("./node-test.ts") => require("./node-test.ts");

if (!isMainThread) {
  // The main thread speaks for the process.
} else if (process.env.NODE_TEST_CONTEXT) {
  awaitNodeTest(nodeTest().inTestFile());
} else if (started) {
  attach(started, realpathSync(process.argv[1] ?? ""));
} else {
  restoreShims();
  awaitModules();
  awaitNodeTest(process.execArgv.includes("--test") ? nodeTest().listen() : undefined);
}

function attach({ name, newest }: Watch["probes"][number], file: string, exports?: unknown): unknown {
  const version = versionOf(dirname(file));
  if (Number.parseInt(version, 10) > newest)
    writeFileSync(join(__dirname, `../results/${name}.untested`), `${name} ${version}`);
  const { probe }: Probe = require(join(__dirname, `${name}.cjs`));
  return probe(exports);
}

function versionOf(folder: string): string {
  const manifest = join(folder, "package.json");
  const version: string | undefined = existsSync(manifest) ? require(manifest).version : undefined;
  return version ?? (folder === dirname(folder) ? "" : versionOf(dirname(folder)));
}

/** The shim that started this process took itself off PATH, and npm's scripts need it again. */
function restoreShims(): void {
  const { bin } = watch;
  const { PATH } = process.env;
  if (PATH && !PATH.split(delimiter).includes(bin)) process.env.PATH = bin + delimiter + PATH;
}

function awaitModules(): void {
  const prototype = Module.prototype as Loadable;
  const { load } = prototype;
  const probes = watch.probes.flatMap((probe) =>
    probe.module ? { ...probe, pattern: new RegExp(probe.module) } : [],
  );
  prototype.load = function (filename, ...rest) {
    const loaded = load.call(this, filename, ...rest);
    const probe = probes.find(({ pattern }) => pattern.test(filename));
    if (probe) this.exports = attach(probe, filename, this.exports);
    return loaded;
  };
}

/**
 * Listens to node:test's own stream of events. A `--test-reporter` would be simpler, but Node refuses to start
 * when the command names a reporter too, unless each has a destination.
 */
function awaitNodeTest(listener: Listener | undefined): void {
  let onEvent = listener;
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
