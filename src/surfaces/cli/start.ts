#!/usr/bin/env node
// The built command's first file. It runs the bundle of main.ts from V8's compiled code, which halves its start.
import "./old-node.ts";
import { subscribe } from "node:diagnostics_channel";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { Script } from "node:vm";
import { stateFolder } from "../../util/folders.ts";
import { CodeCache } from "./code-cache.ts";
import { USAGE_EXIT_CODE } from "./exit-codes.ts";
import { keepHeapSmall, withUsualFlags } from "./heap.ts";

/** By then a run has started, and V8 has yet to drop the code that it started with. */
const SAVE_AFTER_MS = 3000;

/** Set by the build. */
declare const BUNDLE_HASH: string;

const filename = fileURLToPath(new URL("command.js", import.meta.url));
// Never a temporary or cache folder: the model's commands can write there.
const cache = new CodeCache([dirname(filename), stateFolder()], BUNDLE_HASH);
const script = new Script(readFileSync(filename, "latin1"), { filename, cachedData: cache.read() });

const occasion = occasionOf(process.argv.slice(2));
const gather = (): void => withUsualFlags(() => cache.gather(script, occasion));
// No sooner than the first reply: after a change of flags, Node compiles the parts of its own that it has yet to load.
subscribe("http.client.response.finish", () => keepHeapSmall());
setTimeout(() => {
  gather();
  keepHeapSmall();
}, SAVE_AFTER_MS).unref();
process.on("exit", (code) => code === USAGE_EXIT_CODE || gather());
await script.runInThisContext()(createRequire(filename), (name: string) => import(name), import.meta.url);

/** The subcommand, near enough. */
function occasionOf(args: string[]): string {
  if (args.includes("--help") || args.includes("-h")) return "help";
  const [word = ""] = args[0] === "-C" ? args.slice(2) : args;
  return /^[a-z_-]{1,12}$/.test(word) ? word : "";
}
