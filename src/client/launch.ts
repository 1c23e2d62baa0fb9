import type { Supplied } from "../phases/context.ts";
import { Launched, type Launching } from "../run/launch.ts";
import type { Request } from "../schema/request.ts";
import { RunFolder } from "../store/run-folder.ts";

export type { Supplied };
export type SuppliedTool = NonNullable<Supplied["tools"]>[number];
export type SuppliedCheck = NonNullable<Supplied["functions"]>[string];

export type LocalRun = { id: string } & Pick<
  Launched,
  "result" | "isLive" | "audience" | "say" | "pause" | "abandon"
>;

/** Starts a run in this process, or resumes `run` here. */
export function launch(request: Request, options: Launching, run = RunFolder.newId()): LocalRun {
  return Object.assign(new Launched(new RunFolder(run), request, options), { id: run });
}
