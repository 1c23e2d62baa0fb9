import { systemText } from "../agent/briefs.ts";
import { loopWorker } from "../agent/loop-worker.ts";
import type { Worker } from "../agent/worker.ts";
import { projectInstructions } from "../extensions/instructions.ts";
import type { Model } from "../model/model.ts";
import { GOAL_TOOLS, WORK_TOOLS } from "../tools/builtin.ts";
import type { Permit } from "../tools/pipeline.ts";
import type { Workbench } from "../tools/tool.ts";
import { takeSnapshot } from "./files.ts";
import type { Site } from "./run.ts";

/** Hands the inner loop its tools, and the rules that they work under. */
export function equip(site: Site, model: Model): Worker {
  const { journal, workspace, supplied } = site;
  const tools = [...(supplied.tools ?? WORK_TOOLS), ...(journal.state.goal ? GOAL_TOOLS : [])];
  return loopWorker({
    model,
    toolbox: { ...workbenchOf(site), tools, permits: [snapshotFirst(site)] },
    system: systemText(journal.state, projectInstructions(workspace)),
    onText: supplied.onText ?? (() => {}),
  });
}

export function workbenchOf({ workspace, journal, shell, outputs }: Site): Workbench {
  return { workspace, recorder: journal, shell, outputs, writeGuards: [] };
}

/** A conversation may only ever read, so its first snapshot waits until something could change. */
function snapshotFirst(site: Site): Permit {
  return async ({ effect }) => {
    if (effect !== "read" && site.journal.state.startTree === null) await takeSnapshot(site, "start");
    return undefined;
  };
}
