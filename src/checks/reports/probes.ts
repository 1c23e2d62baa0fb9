import { existsSync } from "node:fs";
import { cp, mkdir, readFile, writeFile } from "node:fs/promises";
import { delimiter, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { TestResult } from "./report.ts";

/** The build puts the probes next to the bundle. Tests that import this file unbundled need the built ones too. */
const SOURCE = fileURLToPath(
  new URL(import.meta.url.endsWith(".ts") ? "../../../dist/probes" : "./probes", import.meta.url),
);

/** Programs that get a stand-in on PATH, and the script in probes/shims that stands in. */
const SHIMS = {
  node: "node",
  python: "python",
  python3: "python",
  pytest: "python",
  go: "go",
  cargo: "cargo",
  mvn: "mvn",
  cmake: "step-aside",
  meson: "step-aside",
};

/** A task that is replayed from a cache runs no test, and so proves nothing. */
const NO_REPLAY = { TURBO_FORCE: "true", NX_SKIP_NX_CACHE: "true" };

const COMMAND_START = /(?<=(?:^|[;&|(\n])\s*(?:(?:export|env|\w+=[^\s"']*)\s+)*)/.source;
const BY_WHOLE_PATH = new RegExp(`${COMMAND_START}([~/$][\\w./$-]*)/(go|cargo)(?= test\\b)`, "g");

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
  const preload = `--require "${join(scratch, "node/preload.cjs").replace(/["\\]/g, "\\$&")}"`;
  const alone = only && { title: only.title, file: only.file && resolve(cwd, only.file) };
  const variables = { bin, preload, node: process.execPath, only: only?.title ?? "" };
  const named = [...command.matchAll(BY_WHOLE_PATH)].map(([, , program = ""]) => program);

  await Promise.all([
    cp(join(SOURCE, "node"), join(scratch, "node"), { recursive: true }),
    writeFile(join(scratch, "watch.json"), JSON.stringify({ bin, preload, only: alone })),
    writeShims(bin, variables, named),
  ]);
  const { PATH, NODE_OPTIONS } = process.env;
  return {
    line: command.replace(
      BY_WHOLE_PATH,
      (_, folder, program) => `PATH=${folder}:"$PATH" ${quoted(join(bin, program))}`,
    ),
    env: {
      ...NO_REPLAY,
      PATH: [bin, PATH].filter(Boolean).join(delimiter),
      NODE_OPTIONS: [preload, NODE_OPTIONS].filter(Boolean).join(" "),
    },
  };
}

async function writeShims(bin: string, variables: Record<string, string>, named: string[]): Promise<void> {
  const script = (name: string): Promise<string> => readFile(join(SOURCE, "shims", `${name}.sh`), "utf8");
  const assignments = Object.entries(variables).map(([name, value]) => `watch_${name}=${quoted(value)}`);
  const head = ["#!/bin/sh", ...assignments, await script("prelude")].join("\n");
  const folders = (process.env.PATH ?? "").split(delimiter);
  // A program that is missing must go on looking missing.
  const present = Object.entries(SHIMS).filter(
    ([name]) => named.includes(name) || folders.some((each) => existsSync(join(each, name))),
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
