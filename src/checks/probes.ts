import { cp, mkdir, writeFile } from "node:fs/promises";
import { delimiter, join, resolve } from "node:path";
import { findProgram } from "../process/sandbox/programs.ts";
import { shellWord } from "../util/format.ts";
import type { WatchedCheck } from "./reports/reader.ts";
import { RUNNERS } from "./runners/list.ts";
import { preloadOption } from "./runners/node.ts";
import type { Watcher } from "./runners/runner.ts";
import { PROBES, shimFile } from "./runners/shims.ts";

const QUOTED = /\\.|'[^']*'|"(?:\\.|[^"\\])*"/.source;
const COMMAND_START =
  /(?<=(?:^|[;&|]|(?<!=)\(|(?<!\\)\n)[ \t]*(?:(?:env|\w+=(?:[^\s"'\\;&|(]|\\.|"[^"]*"|'[^']*')*) +)*)/.source;

/**
 * Puts the probes and shims in the scratch folder, and gives the command and environment that bring them into any
 * runner that the command starts, however indirectly. The first runner to meet them hides them from its children.
 */
export async function placeProbes(
  check: WatchedCheck,
  watchers: readonly Watcher[],
): Promise<{ line: string; env: Record<string, string> }> {
  const bin = join(check.scratch, "bin");
  const wrappers = join(check.scratch, "wrappers");
  await Promise.all([mkdir(bin), mkdir(wrappers), placeNodeProbes(check, bin)]);

  const variables = { bin, preload: preloadOption(check.scratch), node: process.execPath };
  const assignments = Object.entries(variables).map(([name, value]) => `watch_${name}=${shellWord(value)}`);
  const prelude = await shimFile("prelude");
  const write = (folder: string, program: string): Promise<void> => {
    const parts = watchers.flatMap(({ shims }) => shims?.[program] ?? []);
    const script = ["#!/bin/sh", ...assignments, prelude, ...parts, 'exec "$watch_program" "$@"\n'];
    return writeFile(join(folder, program), script.join("\n"), { mode: 0o755 });
  };

  const programs = new Set(watchers.flatMap(({ shims = {} }) => Object.keys(shims)));
  // A program that is missing must go on looking missing.
  await Promise.all([...programs].filter((name) => findProgram(name)).map((name) => write(bin, name)));

  // Runners that share a program share its shim, and the command goes through that once.
  let line = check.command;
  for (const { shims = {}, wraps } of watchers) {
    const [first, ...others] = Object.keys(shims);
    if (!first || !programs.delete(first)) continue;
    const named = wraps?.source ?? `[\\w~$./-]*/(?:${[first, ...others].join("|")})`;
    const wrapped = throughShim(line, named, join(wrappers, first));
    if (wrapped !== line) await write(wrappers, first);
    line = wrapped;
  }
  const PATH = [bin, check.env?.PATH ?? process.env.PATH].filter(Boolean).join(delimiter);
  return { line, env: Object.assign({ PATH }, ...watchers.map(({ env }) => env)) };
}

async function placeNodeProbes({ scratch, cwd, only }: WatchedCheck, bin: string): Promise<void> {
  const probes = RUNNERS.flatMap(({ name, probe }) =>
    probe ? { name, newest: probe.newest, module: probe.module?.source, script: probe.script?.source } : [],
  );
  const alone = only?.flatMap(({ title, file }) => (file ? { title, file: resolve(cwd, file) } : [])) ?? [];
  const watch = { bin, preload: preloadOption(scratch), probes, only: alone };
  await cp(join(PROBES, "node"), join(scratch, "node"), { recursive: true });
  await writeFile(join(scratch, "watch.json"), JSON.stringify(watch));
}

/** Quoted text and here-documents are left alone: they may be meant for another machine. */
function throughShim(command: string, programs: string, shim: string): string {
  if (command.includes("<<")) return command;
  const starts = new RegExp(`${QUOTED}|${COMMAND_START}(${programs})(?![^\\s;&|])`, "gs");
  return command.replace(starts, (text, program) =>
    program ? `watch_wraps=1 ${shellWord(shim)} ${text}` : text,
  );
}
