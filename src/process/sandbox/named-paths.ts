import { homedir, tmpdir } from "node:os";
import { dirname, relative } from "node:path";
import { expand, isWithin, realPaths } from "./policy.ts";
import { searchPath } from "./programs.ts";

const SYSTEM = /^\/(usr|s?bin|lib\w*|etc|dev|proc|sys|nix|System|Library)(\/|$)|^\/(var\/)?(tmp|run)$/;
const SAYS_HIDDEN = /(^|[^a-z])(hidden|held.?out|hold.?out)([^a-z]|$)/i;

/** The files and folders that exist, of those that command lines name. */
export function namedPaths(lines: readonly string[], workspace: string): string[] {
  const words = lines.flatMap((line) => [
    ...(line.match(/(?:"[^"]*"|'[^']*'|\\.|[^\s"'\\;&|<>()=`])+/g) ?? []),
    // A quoted part may itself be a command line, or a list of paths.
    ...line.split(/[\s"';&|<>()=:,`]+/),
  ]);
  const paths = words
    .map((word) => word.replace(/\\(.)|["']/g, "$1"))
    .map((word) =>
      word.replace(/\$\{?(\w+)\}?/g, (whole, name) => (name === "PWD" ? "." : (process.env[name] ?? whole))),
    )
    // A pattern stands for its folder, and pytest's `file::test` for its file.
    .map((word) => word.replace(/[^/]*[*?[].*|::.*/, ""))
    .filter((word) => word !== "" && !word.includes("\0"));
  return realPaths(paths.map((word) => expand(word, workspace)));
}

/**
 * What only the hidden checks use, of the paths that they name. In the repository, a path is as likely
 * to be the code under test, so there it counts only if its name says that it is hidden.
 */
export function onlyHiddenUse(hidden: readonly string[], open: readonly string[], root: string): string[] {
  const needed = realPaths([root, homedir(), tmpdir(), process.execPath, ...searchPath(), ...open]);
  const programFolders = realPaths(searchPath());
  return hidden.filter((path) => {
    if (needed.some((other) => isWithin(path, other))) return false;
    if (isWithin(root, path)) return SAYS_HIDDEN.test(relative(root, path));
    return !SYSTEM.test(path) && !programFolders.includes(dirname(path));
  });
}
