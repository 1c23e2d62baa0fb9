import { UsageError } from "../util/errors.ts";
import { Git } from "./git.ts";

/** How the user's git logs in. `Git` drops these, along with the variables that point at a repository. */
const LOGIN = /^GIT_(SSH|SSL_|ASKPASS$|PROXY_|HTTP_|ALLOW_PROTOCOL$)/;
/** A transfer over HTTP that stalls for a minute fails, where git would wait for ever. */
const PATIENCE = { GIT_HTTP_LOW_SPEED_LIMIT: "1", GIT_HTTP_LOW_SPEED_TIME: "60" };

/** Git that can reach the user's remotes. It never asks for a password. */
export function remoteGit(folder: string): Git {
  const login = Object.entries(process.env).flatMap(([name, value = ""]) =>
    LOGIN.test(name) ? [[name, value]] : [],
  );
  return new Git(folder, { ...PATIENCE, ...Object.fromEntries(login) });
}

/** By git's own rule: a colon that comes before any slash. Throws if the URL holds a secret. */
export function isGitUrl(text: string): boolean {
  if (/^(https?:\/\/[^/]*|\w+:\/\/[^/]*:[^/]*)@/i.test(text)) {
    throw new UsageError(
      "expected a URL with no user or password, since it is stored. Give git a credential helper or an SSH key.",
    );
  }
  return /^[^/-][^/]*:/.test(text);
}

/** The remote's refs that match a pattern, each with its commit. */
export async function refsAt(git: Git, remote: string, patterns: string[]): Promise<Map<string, string>> {
  const listing = await git.text(["ls-remote", "--", remote, ...patterns]);
  return new Map([...listing.matchAll(/^(\w+)\t(.+)$/gm)].map(([, commit = "", ref = ""]) => [ref, commit]));
}
