import { existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, relative } from "node:path";
import { shellWord } from "../../util/format.ts";
import type { View } from "./backend.ts";
import { expand, isWithin, type Policy, realPath, realPaths } from "./policy.ts";
import { ruleFor } from "./rules.ts";

export interface CommandOutput {
  output: string;
  cwd: string;
  failed: boolean;
}

interface SandboxState extends View {
  policy: Policy;
  privateFolders: readonly string[];
  onlyReads?: boolean;
}

/** Replacing a file that is a mount point fails as "busy". Seatbelt says "not permitted" to everything. */
const WRITE_REFUSED =
  process.platform === "darwin" ? /operation not permitted/i : /read-only file system|resource busy/i;
const BUSY = /(rename|move).*resource busy/i;
const READ_ONLY = /read-only file system|\bEROFS\b/i;
const NOT_THERE =
  /no such file|\bENOENT\b|not found|cannot find|can.?t open|connect|not accessible|not permitted/i;
const NO_NETWORK =
  /\b(ENETUNREACH|EAI_AGAIN|ENOTFOUND|UnknownHostException)\b|network is unreachable|could(n't| not) resolve (host|proxy)|failure in name resolution|name or service not known|dial tcp: lookup/i;
const SYSTEM_PYTHON =
  /Could not install packages due to an OSError.*Read-only file system|externally-managed-environment/;
const NEEDS_ENVIRONMENT =
  "pip cannot install into the system's Python, which is outside the workspace. Make a virtual environment, and declare the package in the project: python3 -m venv --system-site-packages .venv && .venv/bin/pip install PACKAGE. A check that calls python3 does not use it, so for that the user must install the package, or start again now that .venv is there.";
const NO_SSH_KEY = /Permission denied \(publickey|Host key verification failed/;
const NO_SIGNATURE = /failed to sign the data|unable to sign the tag|failed to write commit object/;
const NO_PRIVILEGES = /"no new privileges" flag|sudo.* must be owned by uid 0|sudo.* is owned by uid/;
const LEAVE_OUT =
  "Leave protected files out of the command; new files beside them are fine. The flag of untildone that allows it:";
const MAX_LINES = 40;
/** Some tools name the path first, and the cause a few lines on. */
const LINES_BEFORE = 4;

/** What the sandbox kept a command from, and what would allow it, as far as the output shows. */
export function explain(
  { output, cwd, failed }: CommandOutput,
  currentState: () => SandboxState,
): string | undefined {
  // A loop or a pipe can hide a refused write behind exit code 0.
  if (!failed && !WRITE_REFUSED.test(output)) return undefined;
  const state = currentState();
  if (state.onlyReads && WRITE_REFUSED.test(output))
    return "The project is read-only for the commands of a plan or a review. $TMPDIR is writable.";
  const lines = output.split("\n").map((line) => line.slice(0, 1000));
  const pathsAt = (sign: RegExp, before = 0): string[] =>
    lines
      .flatMap((line, index) => (sign.test(line) ? index : []))
      .slice(0, MAX_LINES)
      .flatMap((index) => lines.slice(Math.max(0, index - before), index + 1).reverse())
      .flatMap((line) => pathsIn(line, cwd));
  const first = (
    paths: string[],
    judge: (path: string, state: SandboxState) => string | undefined,
  ): string | undefined => paths.map((path) => judge(path, state)).find(Boolean);

  if (failed && NO_SIGNATURE.test(output)) return cannotSign(output);
  const kept = first(pathsAt(WRITE_REFUSED), keptReadOnly) ?? first(pathsAt(BUSY), besideProtected);
  if (kept || !failed) return kept;
  if (!state.policy.network && NO_NETWORK.test(output))
    return "The sandbox has no network but its own loopback. The flag of untildone that allows it: --network on";
  if (SYSTEM_PYTHON.test(output)) return NEEDS_ENVIRONMENT;
  if (NO_SSH_KEY.test(output))
    return "The sandbox hides SSH keys and the agent. The flag of untildone that allows it: --sandbox-read ~/.ssh --sandbox-socket $SSH_AUTH_SOCK";
  if (NO_PRIVILEGES.test(output))
    return "No command in the sandbox can gain privileges. The flag of untildone that allows it: --sandbox off";
  return (
    first(pathsAt(WRITE_REFUSED, LINES_BEFORE), notWritable) ??
    first(pathsAt(NOT_THERE), hiddenPath) ??
    (READ_ONLY.test(output)
      ? "In the sandbox, only the workspace, $TMPDIR and the package caches are writable. The flag of untildone that allows it: --sandbox-write PATH"
      : undefined)
  );
}

function cannotSign(output: string): string {
  const flags = /\bgpg/.test(output)
    ? `--sandbox-write ${shellWord(process.env.GNUPGHOME ?? join(homedir(), ".gnupg"))}`
    : "--sandbox-read ~/.ssh --sandbox-socket $SSH_AUTH_SOCK";
  return `Git is set to sign, and the sandbox hides the signing key. The flag of untildone that allows it: ${flags}`;
}

function keptReadOnly(path: string, { protectedFiles, policy, rules }: SandboxState): string | undefined {
  const shown = (full: string): string =>
    shellWord(isWithin(policy.workspace, full) ? relative(policy.workspace, full) : full);
  if (protectedFiles.has(path))
    return `${shown(path)} is protected, so the sandbox keeps it read-only. ${LEAVE_OUT} --allow-edit ${shown(path)}`;
  const kept = realPaths(policy.readOnly).find((root) => isWithin(root, path));
  if (kept === undefined || ruleFor(rules, path)?.access !== "read") return undefined;
  return `The sandbox keeps ${shown(kept)} read-only, because it decides what runs outside. The flag of untildone that allows it: --sandbox-write ${shown(kept)}`;
}

/** `sed -i` names only the draft that was to replace the file. */
function besideProtected(draft: string, { protectedFiles }: SandboxState): string | undefined {
  if (![...protectedFiles].some((file) => dirname(file) === dirname(draft))) return undefined;
  return `A file in ${dirname(draft)} is protected, so the sandbox keeps it read-only. ${LEAVE_OUT} --allow-edit GLOB`;
}

function notWritable(path: string, state: SandboxState): string | undefined {
  const access = accessTo(path, state);
  if (access === "none") return hiddenPath(path, state);
  // The program that complains often names itself first.
  if (access !== "read" || (/\/(s?bin|dev|proc)\/[^/]+$/.test(path) && existsSync(path))) return undefined;
  const folder = existsSync(path) || dirname(path) === "/" ? path : dirname(path);
  return `The sandbox does not let commands write to ${path}. Use the workspace or $TMPDIR. The flag of untildone that allows it: --sandbox-write ${shellWord(folder)}`;
}

function hiddenPath(named: string, state: SandboxState): string | undefined {
  const path = realPath(named);
  if (path === undefined || !["none", "private"].includes(accessTo(path, state))) return undefined;
  const { own, hidden } = state.policy;
  if (realPaths(hidden).some((root) => isWithin(root, path))) return undefined;
  if (realPaths(own).some((root) => isWithin(root, path)))
    return `The sandbox hides ${named}, which holds the records of runs. No setting changes that.`;
  const flag = statSync(path).isSocket() ? "--sandbox-socket" : "--sandbox-read";
  return `The sandbox hides ${named}. The flag of untildone that allows it: ${flag} ${shellWord(named)}`;
}

function accessTo(path: string, { rules, privateFolders }: SandboxState): string {
  if (privateFolders.includes(path)) return "write";
  const isPrivate = privateFolders.some((folder) => isWithin(folder, path));
  return ruleFor(rules, path)?.access ?? (isPrivate ? "private" : "read");
}

/** Whatever in a line could be a path: each quoted part, and each word with a slash or a dot. */
function pathsIn(line: string, cwd: string): string[] {
  const quoted = [...line.matchAll(/['"`‘]([^'"`‘’]+)['"`’]/g)].map(([, text = ""]) => text);
  const words = line.replace(/\b(unix|file):\/\//g, " ").split(/[\s'"`‘’:,;()[\]<>]+/);
  return [...quoted, ...words.map((word) => word.replace(/\.+$/, ""))]
    .filter((text) => /[/.]/.test(text) && !text.startsWith("//") && !text.includes("\0"))
    .map((text) => (text.startsWith(".git/") ? fromRepository(text, cwd) : expand(text, cwd)))
    .filter((path) => basename(path) !== "");
}

/** Git names its files from the root of the repository, wherever it was started. */
function fromRepository(path: string, folder: string): string {
  const isRoot = folder === "/" || existsSync(join(folder, ".git"));
  return isRoot ? join(folder, path) : fromRepository(path, dirname(folder));
}
