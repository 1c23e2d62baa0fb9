import { existsSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import picomatch from "picomatch";
import { unlessMissing } from "../../util/errors.ts";
import { withoutProviderKeys } from "../../util/secrets.ts";
import { isInside, OWN_FOLDER } from "../../workspace/paths.ts";
import type { ToolContext } from "../tool.ts";
import { locate, missing } from "./load.ts";

// No link is followed, so a search cannot leave the workspace.
const COMMON = [
  "--no-config",
  "--hidden",
  "--no-messages",
  "--sort=path",
  "--glob=!.git",
  `--glob=!${OWN_FOLDER}`,
];

/** The lines that ripgrep prints for a search of `path`. It ends when the reader stops. */
export async function* ripgrep(context: ToolContext, args: string[], path = "."): AsyncGenerator<string> {
  const { workspace, signal } = context;
  const place = locate(context, path);
  const stats = unlessMissing(() => statSync(place));
  if (!stats) throw missing(place, path);
  if (!stats.isFile() && !stats.isDirectory()) throw new Error(`${path} is not a regular file.`);
  // Ignore files count without git too. With git, this flag would let in those above the repository.
  const ignoring = isInRepository(workspace) ? [] : ["--no-require-git"];
  const [{ rgPath }, { execa }] = await Promise.all([import("@vscode/ripgrep"), import("execa")]);
  const target = isInside(workspace, place) ? `./${relative(workspace, place)}` : place;
  const search = execa(rgPath, [...COMMON, ...ignoring, ...args, "--", target], {
    cwd: workspace,
    env: withoutProviderKeys(),
    extendEnv: false,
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
  if (stderr.includes("regex parse error"))
    throw new Error(`${stderr}\nTo match ( [ { or * as it stands, put a backslash before it.`);
  if (stderr) throw new Error(stderr);
}

/** Matched here, because ripgrep's own `--glob` would bring ignored files back. */
export function globMatcher(context: ToolContext, pattern: string, under = "."): (path: string) => boolean {
  const { workspace } = context;
  const folder = locate(context, under);
  const inside = isAbsolute(pattern) ? relative(workspace, pattern) : pattern.replace(/^\.\//, "");
  if (inside.split("/")[0] === "..")
    throw new Error(`${pattern} leads outside the workspace. Use a pattern relative to its root.`);
  // A folder's name stands for all that is in it.
  const isFolder = unlessMissing(() => statSync(resolve(folder, inside)))?.isDirectory();
  const glob = isFolder ? join(inside, "**") : inside;
  // Parentheses that offer no choice are part of a name, as in app/(shop).
  const literal = glob.replace(/(?<![?*+@!\\])\(([^|()]*)\)/g, "\\($1\\)");
  const matches = picomatch(literal, { dot: true, basename: !glob.includes("/") });
  const prefix = `${relative(workspace, folder)}/`;
  return (path) => matches(path) || (path.startsWith(prefix) && matches(path.slice(prefix.length)));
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

function isInRepository(folder: string): boolean {
  return existsSync(join(folder, ".git")) || (dirname(folder) !== folder && isInRepository(dirname(folder)));
}
