import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { unlessMissing } from "../errors.ts";
import { stateFolder } from "../folders.ts";

const VERSION = 1;

/** `changed` means that the user once trusted other content in this place. */
export type Trust = "trusted" | "changed" | "unknown";

/** Trust is given to one text in one workspace: the same words can mean other things elsewhere. */
export function trustOf(workspace: string, text: string): Trust {
  const stored = unlessMissing(() => readFileSync(pathFor(workspace), "utf8"));
  if (stored === undefined) return "unknown";
  return stored === recordOf(workspace, text) ? "trusted" : "changed";
}

export function grantTrust(workspace: string, text: string): void {
  mkdirSync(dirname(pathFor(workspace)), { recursive: true, mode: 0o700 });
  writeFileSync(pathFor(workspace), recordOf(workspace, text));
}

export function revokeTrust(workspace: string): void {
  rmSync(pathFor(workspace), { force: true });
}

function pathFor(workspace: string): string {
  return join(stateFolder(), "trust", `${sha256(workspace)}.json`);
}

function recordOf(workspace: string, text: string): string {
  return `${JSON.stringify({ v: VERSION, workspace, sha256: sha256(text) })}\n`;
}

function sha256(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}
