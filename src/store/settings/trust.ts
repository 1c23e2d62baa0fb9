import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import * as z from "zod";
import { stateFolder } from "../../util/folders.ts";

const VERSION = 1;
const Granted = z.object({ v: z.literal(VERSION), workspace: z.string(), sha256: z.array(z.string()) });

/** `changed` means that the user once trusted other content in this place. */
export type Trust = "trusted" | "changed" | "unknown";

/** Trust is given to one text in one workspace: the same words can mean other things elsewhere. */
export function trustOf(workspace: string, text: string): Trust {
  const granted = grantedIn(workspace);
  if (!granted) return "unknown";
  return granted.includes(sha256(text)) ? "trusted" : "changed";
}

/** In place of all that was trusted there before. Each text lapses by itself. */
export function grantTrust(workspace: string, ...texts: string[]): void {
  const record: z.input<typeof Granted> = { v: VERSION, workspace, sha256: texts.map(sha256) };
  mkdirSync(dirname(pathFor(workspace)), { recursive: true, mode: 0o700 });
  writeFileSync(pathFor(workspace), `${JSON.stringify(record)}\n`);
}

export function revokeTrust(workspace: string): void {
  rmSync(pathFor(workspace), { force: true });
}

/** A record that is missing, damaged or of another version grants nothing. */
function grantedIn(workspace: string): string[] | undefined {
  try {
    return Granted.parse(JSON.parse(readFileSync(pathFor(workspace), "utf8"))).sha256;
  } catch {
    return undefined;
  }
}

function pathFor(workspace: string): string {
  return join(stateFolder(), "trust", `${sha256(workspace)}.json`);
}

function sha256(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}
