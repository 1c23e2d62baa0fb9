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
/** Many tools write to these two, whatever TMPDIR says. The folders of runs, which hold the profiles, stay read-only. */
const SYSTEM_TEMP = ["/private/tmp", "/private/var/folders/[^/]+/[^/]+/T"];
/** The system refuses a profile of more than 65,535 bytes. */
const MAX_PROFILE_BYTES = 60_000;

/** The sandbox on macOS. It has no namespaces: the temporary folders and the loopback are the machine's. */
export class Seatbelt implements Backend {
  readonly isOccupied = false;
  readonly privateFolders = [];
  readonly env = {};
  #hasWarned = false;

  constructor(
    private readonly policy: Policy,
    private readonly folders: TempFolders,
    private readonly warn: (message: string) => void,
  ) {}

  async probe(view: View): Promise<void> {
    const [program, ...args] = (await this.enter(["/usr/bin/true"], "/", view)).argv;
    await execa(program, args, { cwd: "/", extendEnv: false, stdin: "ignore" });
  }

  async enter(argv: Launch["argv"], _cwd: string, view: View): Promise<Launch> {
    const { profile, leftOut } = profileOf(view, { ...this.policy, sockets: realPaths(this.policy.sockets) });
    if (leftOut > 0 && !this.#hasWarned) {
      const { size } = view.protectedFiles;
      this.#hasWarned = true;
      this.warn(
        `The sandbox keeps only ${size - leftOut} of ${size} protected files read-only. A change to any other is put back after each round.`,
      );
    }
    const file = join(this.folders.folder, `${createHash("sha256").update(profile).digest("hex")}.sb`);
    if (!existsSync(file)) writeFileSync(file, profile);
    return { argv: [SANDBOX_EXEC, "-f", file, ...argv] };
  }

  async close(): Promise<void> {}
}

/** `leftOut` counts the protected files that did not fit. Those nearest the root come first: configuration and judges. */
export function profileOf(
  { rules, protectedFiles }: View,
  policy: Pick<Policy, "network" | "sockets">,
): { profile: string; leftOut: number } {
  const base = baseProfile(rules, policy);
  const depth = (path: string): number => path.split("/").length;
  let room = MAX_PROFILE_BYTES - Buffer.byteLength(base);
  const lines = [...protectedFiles]
    .sort((a, b) => depth(a) - depth(b))
    .map((path) => `(deny file-write* (literal ${quoted(path)}))\n`)
    .filter((line) => {
      room -= Buffer.byteLength(line);
      return room >= 0;
    });
  return { profile: base + lines.join(""), leftOut: protectedFiles.size - lines.length };
}

/** In a profile the last line that matches decides, so `rules` must have outer paths first. */
function baseProfile(
  rules: readonly Rule[],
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
    ...SYSTEM_TEMP.flatMap((folder) => [
      `(allow file-write* (regex #"^${folder}/"))`,
      `(deny file-write* (regex #"^${folder}/untildone-"))`,
    ]),
    ...rules.flatMap(linesOf),
    ...writable.map((path) => `(deny file-write-unlink (literal ${quoted(path)}))`),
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
