import { homedir } from "node:os";
import { join } from "node:path";
import type { Command } from "../process/command.ts";
import type { Declaration } from "./declared.ts";

type Origin = Pick<Declaration["source"], "kind" | "root" | "project">;

const IN_AN_AGENTS_FOLDER = /\/(\.(?:claude|codex)\/\w[\w.-]*)/g;

/** What a hook or server may use to find its own files, under the names that Claude Code gives them. */
export function variablesOf({ kind, root }: Origin, workspace: string): Record<string, string> {
  return { CLAUDE_PROJECT_DIR: workspace, ...(kind === "plugin" && { CLAUDE_PLUGIN_ROOT: root }) };
}

/**
 * A hook or server may well run code that the model wrote, so it is sandboxed unless it says otherwise. The sandbox
 * hides `~/.claude` and `~/.codex`, where users keep their scripts: those that the user's own line names are let in.
 */
export function confinementOf(
  { kind, root, project }: Origin,
  line: string,
  sandbox = true,
): Pick<Command, "unconfined" | "grant"> {
  if (!sandbox) return { unconfined: true };
  if (project) return {};
  if (kind === "plugin") return { grant: { readable: [root] } };
  const readable = [...line.matchAll(IN_AN_AGENTS_FOLDER)].map(([, path = ""]) => join(homedir(), path));
  return readable.length > 0 ? { grant: { readable } } : {};
}

/** Fills `${NAME}` and `${NAME:-default}`, and `${env:NAME}` as editors write it. */
export function expand(
  text: string,
  variables: Readonly<Record<string, string>>,
  whenUnset: (name: string, written: string) => string,
): string {
  return text.replace(
    /\$\{(?:env:)?(\w+)(?::-([^}]*))?\}/g,
    (written, name: string, fallback?: string) =>
      variables[name] || (fallback ?? variables[name] ?? whenUnset(name, written)),
  );
}

/** To follow a failure that the sandbox may be the cause of. */
export function sandboxHint(blocked: string | undefined): string {
  return blocked ? ` [${blocked}] To run it outside the sandbox, give it "sandbox": false.` : "";
}
