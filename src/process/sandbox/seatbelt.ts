import { createHash } from "node:crypto";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import type { Launch } from "../command.ts";
import type { Backend, TempFolders, View } from "./backend.ts";
import { type Policy, realPaths } from "./policy.ts";
import type { Rule } from "./rules.ts";

const SANDBOX_EXEC = "/usr/bin/sandbox-exec";
const NAME_SERVICE = "/private/var/run/mDNSResponder";

/** The sandbox on macOS. It has no namespaces: `/tmp` is read-only and the loopback is the machine's. */
export class Seatbelt implements Backend {
  readonly isOccupied = false;
  readonly privateFolders = [];
  readonly env = {};

  constructor(
    private readonly policy: Policy,
    private readonly folders: TempFolders,
  ) {}

  async probe(view: View): Promise<void> {
    const [program, ...args] = (await this.enter(["/usr/bin/true"], "/", view)).argv;
    await execa(program, args, { cwd: "/", extendEnv: false, stdin: "ignore" });
  }

  async enter(argv: Launch["argv"], _cwd: string, view: View): Promise<Launch> {
    const profile = profileOf(view, { ...this.policy, sockets: realPaths(this.policy.sockets) });
    const file = join(this.folders.folder, `${createHash("sha256").update(profile).digest("hex")}.sb`);
    if (!existsSync(file)) writeFileSync(file, profile);
    return { argv: [SANDBOX_EXEC, "-f", file, ...argv] };
  }

  async close(): Promise<void> {}
}

/** In a profile, as in our rules, the last line that matches decides. */
export function profileOf(
  { rules, protectedFiles }: View,
  { network, sockets }: Pick<Policy, "network" | "sockets">,
): string {
  const writable = rules.filter(({ access }) => access === "write").map(({ path }) => path);
  const reachable = [...writable, ...sockets, ...(network ? [NAME_SERVICE] : [])];
  return [
    "(version 1)",
    "(allow default)",
    // Either would have a program outside the sandbox do the work.
    "(deny appleevent-send lsopen job-creation)",
    "(deny signal)",
    "(allow signal (target same-sandbox))",
    "(deny file-write*)",
    '(allow file-write* (subpath "/dev"))',
    ...rules.flatMap(linesOf),
    ...writable.map((path) => `(deny file-write-unlink (literal ${quoted(path)}))`),
    ...[...protectedFiles].map((path) => `(deny file-write* (literal ${quoted(path)}))`),
    "(deny network-outbound)",
    `(allow network-outbound (remote ip "${network ? "*" : "localhost"}:*"))`,
    ...(network ? [] : ["(deny network-inbound)", '(allow network-inbound (local ip "localhost:*"))']),
    ...reachable.map((path) => `(allow network* (subpath ${quoted(path)}))`),
    ...rules.flatMap(({ path, access }) =>
      access === "none" ? `(deny network* (subpath ${quoted(path)}))` : [],
    ),
    "",
  ].join("\n");
}

/** Metadata stays readable, or no path through a hidden folder could be resolved. */
function linesOf({ path, access }: Rule): string[] {
  const where = `(subpath ${quoted(path)})`;
  return [
    `(${access === "none" ? "deny" : "allow"} file-read-data ${where})`,
    `(${access === "write" ? "allow" : "deny"} file-write* ${where})`,
  ];
}

function quoted(text: string): string {
  return `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
}
