import { existsSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import { execa } from "execa";
import picomatch from "picomatch";
import { unlessMissing } from "../../util/errors.ts";
import { someOf } from "../../util/format.ts";
import { withoutProviderKeys } from "../../util/secrets.ts";
import { isInside, OWN_FOLDER } from "../../workspace/paths.ts";
import type { ToolContext } from "../tool.ts";
import { installedFolders } from "./installed.ts";
import { linksUnder } from "./links.ts";
import { locate, missing } from "./load.ts";

// No link is followed, so a search cannot leave the workspace.
const COMMON = [
  "--no-config",
  "--hidden",
  "--no-ignore-messages",
  "--sort=path",
  "--glob=!.git",
  `--glob=!${OWN_FOLDER}`,
];
const UNREADABLE = /^rg: \.\/(.*): [^:]+ \(os error \d+\)$/gm;

export interface Search {
  args: string[];
  path?: string;
  glob?: string;
  maxMatches: number;
  /** Splits a line of ripgrep's into its file, and the line as the model is shown it. */
  parse(line: string): { file: string; shown: string };
  /** Whether a symbolic link that fits `glob` is itself a match. */
  listsLinks?: boolean;
}

/** The matches as a tool's result, which ends by naming whatever was left out. */
export async function search(context: ToolContext, options: Search): Promise<string> {
  const { args, path = ".", glob, maxMatches, parse, listsLinks } = options;
  const fits = glob ? globMatcher(context, glob, path) : () => true;
  const isWanted = (file: string): boolean => fits(file) && !context.isUnreadable?.(file);
  const { workspace, signal } = context;
  const place = locate(context, path);
  const installedIn = installedFolders(workspace, place, glob);
  const unreadable: string[] = [];
  const installed = new Set<string>();
  const found: string[] = [];
  for await (const line of ripgrep(context, args, path, unreadable)) {
    const { file, shown } = parse(line);
    if (!isWanted(file)) continue;
    const folder = installedIn(file);
    if (folder) installed.add(`${folder}/`);
    else if (found.push(shown) > maxMatches) break;
  }

  const all = isInside(workspace, place)
    ? await linksUnder(workspace, `./${relative(workspace, place)}`, signal)
    : [];
  const links = all.filter((link) => !installedIn(link) && !context.isUnreadable?.(link));
  const isFolder = (link: string): boolean => existsSync(`${join(workspace, link)}/`);
  const listed = listsLinks ? links.filter(fits) : [];
  const unfollowed = links.filter((link) => isFolder(link) || (!listsLinks && fits(link)));
  const matches = [...found, ...listed];
  const note = (what: string, names: string[]): string[] =>
    names.length > 0 ? [`[${what}: ${someOf(names)}.]`] : [];
  return [
    ...(matches.length > 0 ? matches.slice(0, maxMatches) : ["No matches. Ignored files are not searched."]),
    ...note("Matches in installed packages and caches are left out. To see them, give one as path", [
      ...installed,
    ]),
    ...note("Symbolic links are not followed. To search one, give it as path", unfollowed),
    ...note("These could not be read", unreadable),
    ...(matches.length > maxMatches
      ? [`[Stopped after ${maxMatches} matches. Narrow the search for the rest.]`]
      : []),
  ].join("\n");
}

/** The lines that ripgrep prints for a search of `path`. It ends when the reader stops. */
async function* ripgrep(
  context: ToolContext,
  args: string[],
  path: string,
  unreadable: string[],
): AsyncGenerator<string> {
  const { workspace, signal } = context;
  const place = locate(context, path);
  const stats = unlessMissing(() => statSync(place));
  if (!stats) throw missing(place, path);
  if (!stats.isFile() && !stats.isDirectory()) throw new Error(`${path} is not a regular file.`);
  // Ignore files count without git too. With git, this flag would let in those above the repository.
  const ignoring = isInRepository(workspace) ? [] : ["--no-require-git"];
  const { rgPath } = await import("@vscode/ripgrep");
  const target = isInside(workspace, place) ? `./${relative(workspace, place)}` : place;
  const child = execa(rgPath, [...COMMON, ...ignoring, ...args, "--", target], {
    cwd: workspace,
    env: withoutProviderKeys(),
    extendEnv: false,
    stdin: "ignore",
    cancelSignal: signal,
    buffer: { stdout: false },
    reject: false,
  });
  try {
    for await (const line of child) yield line.startsWith("./") ? line.slice(2) : line.replace(place, path);
  } finally {
    child.kill();
  }
  const result = await child;
  signal.throwIfAborted();
  unreadable.push(...[...result.stderr.matchAll(UNREADABLE)].map(([, file = ""]) => file));
  const stderr = result.stderr.replace(UNREADABLE, "").trim();
  if (stderr.includes("regex parse error"))
    throw new Error(`${stderr}\nTo match ( [ { or * as it stands, put a backslash before it.`);
  if (stderr) throw new Error(stderr);
}

/** Matched here, because ripgrep's own `--glob` would bring ignored files back. */
function globMatcher(context: ToolContext, pattern: string, under = "."): (path: string) => boolean {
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

function isInRepository(folder: string): boolean {
  return existsSync(join(folder, ".git")) || (dirname(folder) !== folder && isInRepository(dirname(folder)));
}
