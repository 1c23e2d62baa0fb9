#!/usr/bin/env node
// The built command's first file. It runs the bundle of main.ts from V8's compiled code, and keeps the heap small.
// docs/measurements.md says what each gains. Nothing else depends on either.

import "./old-node.ts";
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { Script } from "node:vm";
import { USAGE_EXIT_CODE } from "./exit-codes.ts";

/** By then a run has started, and V8 has yet to drop the code that it started with. */
const SAVE_AFTER_MS = 3000;
/** V8 would complain of a flag that it has dropped. */
const LAST_NODE_TRIED = 24;

// First, since a heap that has grown stays large, and V8 refuses code that was saved under other flags.
keepHeapSmall();

const filename = fileURLToPath(new URL("command.js", import.meta.url));
const source = readFileSync(filename);
// Never in a temporary or cache folder: the model's commands can write there.
const cacheFile = join(dirname(filename), "compiled", `${process.version}-${process.arch}-${subcommand()}`);
const cachedData = readCache();
const script = new Script(source.toString(), { filename, cachedData });
let isCached = cachedData !== undefined && !script.cachedDataRejected;

process.on("exit", (code) => code === USAGE_EXIT_CODE || saveCache());
setTimeout(saveCache, SAVE_AFTER_MS).unref();
await script.runInThisContext()(createRequire(filename), (name: string) => import(name), import.meta.url);

/** V8 compiles a function when it is first called, so each subcommand has compiled code of its own. */
function subcommand(): string {
  const args = process.argv.slice(2);
  if (args.includes("--help") || args.includes("-h")) return "help";
  return /^[a-z_-]{1,12}$/.exec(args[args[0] === "-C" ? 2 : 0] ?? "")?.[0] ?? "";
}

/** V8 would run damaged code, and tells one source from another only by its length. */
function checksumOf(code: Buffer): number {
  const { crc32 } = process.getBuiltinModule("node:zlib");
  return crc32(code, crc32(source));
}

function readCache(): Buffer | undefined {
  try {
    const stored = readFileSync(cacheFile);
    return stored.readUInt32LE() === checksumOf(stored.subarray(4)) ? stored.subarray(4) : undefined;
  } catch {
    return undefined;
  }
}

function saveCache(): void {
  if (isCached) return;
  isCached = true;
  try {
    mkdirSync(dirname(cacheFile), { recursive: true, mode: 0o755 });
    const code = script.createCachedData();
    const checksum = Buffer.alloc(4);
    checksum.writeUInt32LE(checksumOf(code));
    writeFileSync(`${cacheFile}.${process.pid}`, Buffer.concat([checksum, code]), { mode: 0o644 });
    renameSync(`${cacheFile}.${process.pid}`, cacheFile);
  } catch {
    // An install that cannot be written only starts more slowly.
  }
}

/** Left alone, V8 lets a run's 15 MB of live objects take 60. */
function keepHeapSmall(): void {
  if (Number.parseInt(process.versions.node, 10) > LAST_NODE_TRIED) return;
  const { setFlagsFromString } = process.getBuiltinModule("node:v8");
  setFlagsFromString("--semi-space-growth-factor=1");
  setFlagsFromString("--heap-growing-percent=30");
}
