import { homedir } from "node:os";
import { isAbsolute, relative } from "node:path";
import picomatch from "picomatch";
import { RULE } from "../../schema/settings/permission.ts";
import { suggest } from "../../util/suggest.ts";
import { isInside } from "../../workspace/paths.ts";
import type { Tool } from "../tool.ts";

export type Access = "read" | "write";

/** A rule about a path holds whichever tool names that path. */
const ACCESS_OF = new Map<string, Access>([
  ["read", "read"],
  ["read_file", "read"],
  ["grep", "read"],
  ["glob", "read"],
  ["write", "write"],
  ["edit", "write"],
]);

/** One line of `allow` or `deny`. */
export class Rule {
  readonly tool: string;
  readonly pattern: string | undefined;
  #matchesPath: ((path: string) => boolean) | undefined;

  constructor(
    readonly text: string,
    private readonly workspace: string,
  ) {
    const [, tool = "", pattern] = RULE.exec(text) ?? [];
    this.tool = tool.toLowerCase();
    this.pattern = pattern?.trim();
  }

  /** Whether it is about every call of this tool. */
  coversTool({ name, effect }: Pick<Tool, "name" | "effect">): boolean {
    if (this.pattern !== undefined) return false;
    const isWholeKind =
      this.tool === "read" ? effect === "read" : ACCESS_OF.get(this.tool) === "write" && effect === "write";
    // `mcp__SERVER` is every tool of that server.
    const isOfServer = /^mcp__(?!.*__)/.test(this.tool) && name.toLowerCase().startsWith(`${this.tool}__`);
    return isWholeKind || isOfServer || matchesWildcards(this.tool, name.toLowerCase());
  }

  /** A pattern matches the commands that start with its words. */
  coversCommand(words: readonly string[]): boolean {
    if (this.tool !== "bash" || this.pattern === undefined) return false;
    const pattern = this.pattern.replace(/\s+/g, " ").replace(/["']/g, "");
    const command = words.join(" ").replace(/["']/g, "");
    const stem = pattern.replace(/[ :]\*$/, "");
    return [pattern, stem, `${stem} *`].some((form) => matchesWildcards(form, command));
  }

  /** As in `.gitignore`, a bare name matches at any depth, and a folder matches all that is in it. */
  coversPath(access: Access, path: string): boolean {
    if (ACCESS_OF.get(this.tool) !== access || this.pattern === undefined) return false;
    const glob = this.pattern.replace(/^~(?=\/)/, homedir).replace(/(?<=.)\/$/, "");
    const anchored = glob.includes("/") ? glob.replace(/^\.\//, "") : `**/${glob}`;
    this.#matchesPath ??= picomatch([anchored, `${anchored}/**`], { dot: true, nonegate: true });
    if (isAbsolute(glob)) return this.#matchesPath(path);
    return isInside(this.workspace, path) && this.#matchesPath(relative(this.workspace, path));
  }

  /** Why it can never match, if that is so. A deny rule with a slip in it must not pass in silence. */
  flaw(tools: readonly Tool[]): string | undefined {
    const takesPattern = this.tool === "bash" || ACCESS_OF.has(this.tool);
    if (takesPattern || tools.some((tool) => this.coversTool(tool))) return undefined;
    const known = this.pattern === undefined ? tools.map(({ name }) => name) : ["bash", "read", "write"];
    return `The rule ${this.text} matches nothing. ${suggest(this.tool, known)}`;
  }
}

/** `*` stands for any text. Taking each piece at its first place keeps this linear, whatever the pattern. */
export function matchesWildcards(pattern: string, text: string): boolean {
  const [first = "", ...pieces] = pattern.split("*");
  const last = pieces.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let from = first.length;
  for (const piece of pieces) {
    const at = text.indexOf(piece, from);
    if (at < 0) return false;
    from = at + piece.length;
  }
  return text.length - last.length >= from && text.endsWith(last);
}
