import { existsSync } from "node:fs";
import { relative } from "node:path";
import { execa } from "execa";
import picomatch from "picomatch";
import { isInside, OWN_FOLDER } from "../../workspace/paths.ts";
import type { ToolContext } from "../tool.ts";
import { locate } from "./load.ts";

// No link is followed, so a search cannot leave the workspace. Ignore files count with or without git.
const COMMON = [
  "--no-config",
  "--hidden",
  "--no-require-git",
  "--no-messages",
  "--sort=path",
  "--glob=!.git",
  `--glob=!${OWN_FOLDER}`,
];

/** The lines that ripgrep prints for a search of `path`. It ends when the reader stops. */
export async function* ripgrep(context: ToolContext, args: string[], path = "."): AsyncGenerator<string> {
  const { workspace, signal } = context;
  const place = locate(context, path);
  if (!existsSync(place)) throw new Error(`${path} does not exist.`);
  const { rgPath } = await import("@vscode/ripgrep");
  const target = isInside(workspace, place) ? `./${relative(workspace, place)}` : place;
  const search = execa(rgPath, [...COMMON, ...args, "--", target], {
    cwd: workspace,
    stdin: "ignore",
    cancelSignal: signal,
    buffer: { stdout: false },
    reject: false,
  });
  try {
    for await (const line of search) yield line.startsWith("./") ? line.slice(2) : line.replace(place, path);
  } finally {
    search.kill();
  }
  const { stderr } = await search;
  signal.throwIfAborted();
  if (stderr) throw new Error(stderr);
}

/** Matched here, because ripgrep's own `--glob` would bring ignored files back. */
export function globMatcher(pattern: string, under = "."): (path: string) => boolean {
  const matches = picomatch(pattern.replace(/^\.\//, ""), { dot: true, basename: !pattern.includes("/") });
  return (path) => matches(path) || matches(relative(under, path));
}

/** Up to `most` lines as a result, saying so if there were more. */
export async function listed(
  lines: AsyncIterable<string>,
  most: number,
  pick: (line: string) => string | false,
): Promise<string> {
  const found: string[] = [];
  for await (const line of lines) {
    const picked = pick(line);
    if (picked === false) continue;
    if (found.length === most)
      return `${found.join("\n")}\n[Stopped after ${most} matches. Narrow the search for the rest.]`;
    found.push(picked);
  }
  return found.join("\n") || "No matches. Ignored files are not searched.";
}
