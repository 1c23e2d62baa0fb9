import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, relative, sep } from "node:path";
import { unlessMissing } from "../../util/errors.ts";

/** Names that the system would take, and that nobody would mean. Each is tried on the part that does not exist yet. */
const MISTAKES: [RegExp, string][] = [
  [/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\ufffd]/u, "has a line break or an invisible character in it"],
  [/(^|\/)\s|\s(\/|$)/, "has a name that starts or ends with a space"],
  [/^['`]|['`]$|["<>|*?]/, "has quotes, markup or a wildcard in it"],
  [/\\/, "has a backslash in it, and folders are separated by /"],
  [/^(~|\$[A-Z_]+|\$\{\w+\})\//, "starts with something that only a shell expands"],
  [/^\w+:|:\d+(:\d+)?$/, "is an address or has a line number, and is not a plain path"],
];

/** Throws if creating `file` would most likely be a slip. `file` is resolved, and does not exist. */
export function refuseUnlikelyPath(workspace: string, file: string, typed: string): void {
  const mistake = mistakeIn(workspace, file);
  if (mistake === undefined) return;
  throw new Error(
    `Nothing was written: the path ${JSON.stringify(typed)} ${mistake}. Correct it, or use bash if you mean exactly that name.`,
  );
}

function mistakeIn(workspace: string, file: string): string | undefined {
  let first = file;
  while (!existsSync(dirname(first))) first = dirname(first);
  const fresh = relative(dirname(first), file);
  const listed = MISTAKES.find(([pattern]) => pattern.test(fresh));
  if (listed) return listed[1];
  if (workspace.lastIndexOf(sep) > 0 && `${sep}${fresh}`.startsWith(workspace + sep))
    return "repeats the workspace's own path, without its first /";
  const fold = (name: string): string => name.normalize().toLowerCase();
  const twin = unlessMissing(() => readdirSync(dirname(first)))?.find(
    (name) => name !== basename(first) && fold(name) === fold(basename(first)),
  );
  return twin && `differs from the existing "${twin}" only in letter case or Unicode form`;
}
