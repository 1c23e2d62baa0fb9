import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const CLI = join(ROOT, "dist/cli.js");

const NOT_INHERITED =
  /^(UNTILDONE_|OPENAI_|ANTHROPIC_|VITEST|TEST$|NODE_ENV$|npm_(package|lifecycle|config_local)|NO_COLOR$|FORCE_COLOR$)|_API_KEY$/;

/** An environment with its own state and settings under `home`, and none of the developer's keys. */
export function isolated(home, added = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !NOT_INHERITED.test(name));
  return {
    ...Object.fromEntries(inherited),
    UNTILDONE_HOME: join(home, "state"),
    XDG_CONFIG_HOME: join(home, "config"),
    CLAUDE_CONFIG_DIR: join(home, "claude"),
    CODEX_HOME: join(home, "codex"),
    ...added,
  };
}

/** Starts the built command. Await it for `exitCode`, `stdout`, `stderr` and `all`. */
export function untildone(args, options) {
  return execa(process.execPath, [CLI, ...args], {
    extendEnv: false,
    reject: false,
    all: true,
    stdin: "ignore",
    ...options,
  });
}

export function parseEvents(lines) {
  return lines
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}
