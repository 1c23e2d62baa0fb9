import { join, relative, resolve } from "node:path";
import type { Mode } from "../../schema/settings/permission.ts";
import { PROJECT_FILES } from "../../store/settings/file.ts";
import { configFolder, stateFolder } from "../../util/folders.ts";
import { oneLine } from "../../util/format.ts";
import { isInside, resolveInside } from "../../workspace/paths.ts";
import type { Tool } from "../tool.ts";
import { type Access, Rule } from "./rules.ts";
import type { Grounds, Verdict } from "./verdict.ts";

export interface Terms {
  mode?: Mode;
  allow?: string[];
  deny?: string[];
}

const ALLOW: Verdict = { kind: "allow" };

/** A run's mode and rules. It only judges: asking and recording are the runtime's. */
export class Policy implements Grounds {
  readonly mode: Mode;
  readonly allow: readonly Rule[];
  readonly deny: readonly Rule[];
  readonly #ownFiles: readonly string[];

  constructor(
    readonly workspace: string,
    { mode = "auto", allow = [], deny = [] }: Terms,
  ) {
    this.mode = mode;
    this.allow = allow.map((text) => new Rule(text, workspace));
    this.deny = deny.map((text) => new Rule(text, workspace));
    this.#ownFiles = [
      ...PROJECT_FILES.map((name) => join(workspace, name)),
      configFolder(),
      ...["runs", "trust", "memory"].map((name) => join(stateFolder(), name)),
    ];
  }

  /** A tool's `path` is taken to be the file that it works on, and the `command` of `bash` its line. */
  async judge(tool: Pick<Tool, "name" | "effect">, input: unknown): Promise<Verdict> {
    const { name, effect } = tool;
    const changes = effect === "write" || effect === "command";
    const denying = this.deny.find((rule) => rule.coversTool(tool));
    if (denying) return { kind: "refuse", reason: `The rule ${denying.text} denies this tool.` };
    if (changes && this.mode === "read-only") return { kind: "refuse", reason: "This run is read-only." };

    const isAllowed = !changes || this.mode === "auto" || this.allow.some((rule) => rule.coversTool(tool));
    const command = name === "bash" ? textAt(input, "command") : undefined;
    if (command !== undefined) {
      const { judgeCommand } = await import("./judge-command.ts");
      return judgeCommand(this, command, isAllowed);
    }

    const path = textAt(input, "path");
    const reason = path && this.refusalOfPath(changes ? "write" : "read", path);
    if (reason) return { kind: "refuse", reason };
    if (isAllowed) return ALLOW;
    if (effect !== "write" || path === undefined) return { kind: "ask", covers: [`tool ${name}`] };
    const file = resolveInside(this.workspace, path);
    return this.mayWriteUnasked(file) ? ALLOW : { kind: "ask", covers: [`write ${file}`] };
  }

  /** A file that may not be read may not be changed either. A link counts as itself and as its target. */
  refusalOfPath(access: Access, path: string): string | undefined {
    if (access === "read" && this.deny.length === 0) return undefined;
    for (const file of [resolve(this.workspace, path), ...this.#target(path)]) {
      const shown = oneLine(isInside(this.workspace, file) ? relative(this.workspace, file) : file);
      if (access === "write" && this.#ownFiles.some((own) => isInside(own, file)))
        return `${shown} is part of untildone's settings and records, which only the user may change.`;
      const rule = this.deny.find((rule) => rule.coversPath("read", file) || rule.coversPath(access, file));
      if (rule) return `The rule ${rule.text} denies ${shown}.`;
    }
    return undefined;
  }

  mayWriteUnasked(file: string): boolean {
    const [target] = this.#target(file);
    if (target && this.mode === "auto-edit") return true;
    return this.allow.some((rule) => rule.coversPath("write", target ?? file));
  }

  #target(path: string): string[] {
    try {
      return [resolveInside(this.workspace, path)];
    } catch {
      return [];
    }
  }
}

export function textAt(input: unknown, key: string): string | undefined {
  const value: unknown = typeof input === "object" && input !== null ? Reflect.get(input, key) : undefined;
  return typeof value === "string" ? value : undefined;
}
