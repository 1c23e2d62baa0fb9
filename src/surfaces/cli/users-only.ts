import { existsSync } from "node:fs";
import { join } from "node:path";
import { UsageError } from "../../util/errors.ts";
import { stateFolder } from "../../util/folders.ts";

const STEERING = [
  "approve",
  "deny",
  "trust",
  "resume",
  "say",
  "pause",
  "restore",
  "commit",
  "pr",
  "gc",
  "remember",
  "forget",
  "service",
  "batch",
  "worker",
  "serve",
  "app-server",
  "terminal",
];
/** Every command that a run starts carries this in its environment. */
const MARK = /^UNTILDONE_MARK_(\w+)$/;

/** Keeps a model from steering through a script that no rule can read. A run of another state folder is no matter. */
export function refuseFromInsideRun(command: string): void {
  if (!STEERING.includes(command)) return;
  const run = Object.keys(process.env)
    .flatMap((name) => MARK.exec(name)?.[1] ?? [])
    .find((id) => existsSync(join(stateFolder(), "runs", id)));
  if (run)
    throw new UsageError(`Only the user can type ${command}, and this command was started by run ${run}.`);
}
