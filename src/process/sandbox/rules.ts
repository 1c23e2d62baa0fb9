import { existsSync, lstatSync } from "node:fs";
import { resolve } from "node:path";
import { isWithin, type Policy, realPath, realPaths } from "./policy.ts";

export type Access = "write" | "read" | "none";

/** It holds for a path and all below it, unless a rule for a longer path says otherwise. */
export interface Rule {
  path: string;
  access: Access;
}

/** The policy for the files as they are now: outer paths first, and none that is missing. */
export function rulesOf(policy: Policy, temp: string, forHiddenCheck: boolean): Rule[] {
  const readable = realPaths([...policy.readable, ...policy.sockets]);
  const opened = [...readable, ...policy.writable];
  const unlessOpened = (paths: string[], by: string[]): string[] =>
    realPaths(paths).filter((path) => !by.includes(path));
  const own = realPaths(policy.own);
  const isOwn = (path: string): boolean =>
    own.some((folder) => isWithin(folder, path) && !isWithin(folder, policy.workspace));

  const rules: Rule[] = [];
  const add = (access: Access, paths: string[], applies: (now: Access) => boolean = () => true): void => {
    for (const path of paths)
      if (applies(ruleFor(rules, path)?.access ?? "read")) rules.push({ path, access });
  };
  add("write", [...policy.writable.filter((path) => existsSync(path) && !isOwn(path)), temp]);
  add("none", [
    ...own.filter((path) => path !== policy.workspace),
    ...unlessOpened(policy.credentials, opened),
  ]);
  // Only where it takes something away: a link called `.git/config` must not bring a secret into sight.
  add("read", unlessOpened(policy.readOnly, policy.writable), (now) => now === "write");
  add("read", policy.borrowed.filter(existsSync), (now) => now === "read");
  add(
    "read",
    readable.filter((path) => !isOwn(path)),
    (now) => now !== "write",
  );
  add("read", realPaths(policy.source ? [policy.source] : []).filter(isOwn));
  if (forHiddenCheck) add("read", realPaths(policy.hidden), (now) => now === "read");
  else add("none", realPaths(policy.hidden));
  return rules.sort((a, b) => a.path.length - b.path.length);
}

/** The rule with the longest path that contains `path`. Of two for the same path, the later holds. */
export function ruleFor(rules: readonly Rule[], path: string): Rule | undefined {
  let longest: Rule | undefined;
  for (const rule of rules)
    if (isWithin(rule.path, path) && rule.path.length >= (longest?.path.length ?? 0)) longest = rule;
  return longest;
}

/** The plain files among `paths`. What a link leads to is somebody else's, or may be the code to fix. */
export function protectable(paths: readonly string[], workspace: string): Set<string> {
  return new Set(
    paths
      .map((path) => resolve(workspace, path))
      .filter((path) => isWithin(workspace, path) && realPath(path) === path && lstatSync(path).isFile()),
  );
}
