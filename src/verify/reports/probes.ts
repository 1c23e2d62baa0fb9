import { existsSync } from "node:fs";
import { cp, mkdir, readFile, writeFile } from "node:fs/promises";
import { delimiter, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { TestResult } from "./report.ts";

const SOURCE =
  ["./probes", "../src/verify/reports/probes"]
    .map((path) => fileURLToPath(new URL(path, import.meta.url)))
    .find(existsSync) ?? "";

/** Programs that get a stand-in on PATH, and the script in probes/shims that stands in. */
const SHIMS = {
  node: "node",
  python: "python",
  python3: "python",
  pytest: "python",
  go: "go",
  cargo: "cargo",
  mvn: "mvn",
};

/** A task that is replayed from a cache runs no test, and so proves nothing. */
const NO_REPLAY = { TURBO_FORCE: "true", NX_SKIP_NX_CACHE: "true" };

const SETS_PYTHONPATH = /((?:^|[;&|(\n])\s*(?:(?:export|env|\w+=[^\s"']*)\s+)*PYTHONPATH=)(?![\s;]|$)/g;

interface Placing {
  command: string;
  cwd: string;
  scratch: string;
  only?: TestResult | undefined;
}

/**
 * Puts the probes in `scratch`, and gives the command and environment that bring them into any runner that the
 * command starts, however indirectly. The first runner to meet them takes them out of its children's environment.
 */
export async function placeProbes(placing: Placing): Promise<{ line: string; env: Record<string, string> }> {
  const { command, cwd, scratch, only } = placing;
  const bin = join(scratch, "bin");
  const python = join(scratch, "python");
  const preload = `--require "${join(scratch, "node/preload.cjs").replace(/["\\]/g, "\\$&")}"`;
  const alone = only && { title: only.title, file: only.file && resolve(cwd, only.file) };
  const variables = { bin, python, preload, node: process.execPath, only: only?.title ?? "" };

  await Promise.all([
    cp(join(SOURCE, "node"), join(scratch, "node"), { recursive: true }),
    cp(join(SOURCE, "python"), python, { recursive: true }),
    writeFile(join(scratch, "watch.json"), JSON.stringify({ bin, python, preload, only: alone })),
    writeShims(bin, variables),
  ]);
  const { PATH, PYTHONPATH, NODE_OPTIONS } = process.env;
  return {
    line: command.replace(SETS_PYTHONPATH, (start) => `${start}${quoted(python)}${delimiter}`),
    env: {
      ...NO_REPLAY,
      PATH: [bin, PATH].filter(Boolean).join(delimiter),
      PYTHONPATH: [python, PYTHONPATH].filter(Boolean).join(delimiter),
      NODE_OPTIONS: [preload, NODE_OPTIONS].filter(Boolean).join(" "),
    },
  };
}

async function writeShims(bin: string, variables: Record<string, string>): Promise<void> {
  const script = (name: string): Promise<string> => readFile(join(SOURCE, "shims", `${name}.sh`), "utf8");
  const assignments = Object.entries(variables).map(([name, value]) => `watch_${name}=${quoted(value)}`);
  const head = ["#!/bin/sh", ...assignments, await script("prelude")].join("\n");
  const folders = (process.env.PATH ?? "").split(delimiter);
  // A program that is missing must go on looking missing.
  const present = Object.entries(SHIMS).filter(([name]) =>
    folders.some((each) => existsSync(join(each, name))),
  );
  await mkdir(bin, { recursive: true });
  await Promise.all(
    present.map(async ([name, shim]) =>
      writeFile(join(bin, name), head + (await script(shim)), { mode: 0o755 }),
    ),
  );
}

function quoted(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}
