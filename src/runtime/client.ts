// The one way in which a surface reaches runs. Runs are named by id, and all that passes is plain data.

import { RunFolder } from "../store/run-folder.ts";
import { findRun } from "./catalog.ts";
import { type Observed, observe } from "./status.ts";

export { list } from "./catalog.ts";
export { resume, revive, start } from "./client/detach.ts";
export { send } from "./client/send.ts";
export { pause, say } from "./client/steer.ts";
export { subscribe, type Update } from "./client/subscribe.ts";

/** The id of the run with this prefix, or else of the newest one at `here`. */
export function find(here: string, prefix?: string): string {
  return findRun(here, prefix).id;
}

export function status(run: string): Observed {
  return observe(new RunFolder(run));
}
