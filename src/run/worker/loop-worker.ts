import { systemText } from "../../agent/briefs.ts";
import { loopWorker } from "../../agent/loop-worker.ts";
import { paragraphs } from "../../agent/template.ts";
import type { Worker } from "../../agent/worker.ts";
import type { Model } from "../../model/model.ts";
import { draftChecks } from "../../phases/checking/draft.ts";
import type { RunContext } from "../../phases/context.ts";
import { callHooks } from "../../phases/hooks/around-calls.ts";
import { permitsOf } from "../../phases/permissions/permits.ts";
import { workbenchOf } from "../../phases/workbench.ts";
import type { Author } from "../../schema/events/snapshots.ts";
import { threadOf } from "../../schema/fold/threads.ts";
import { mayDraft } from "../../schema/goal/goal.ts";
import { GOAL_TOOLS, WORK_TOOLS } from "../../tools/builtin.ts";
import { textAt } from "../../tools/permits/policy.ts";
import type { Permit, Toolbox } from "../../tools/pipeline.ts";
import { proposeChecks } from "../../tools/propose-checks.ts";
import type { Tool } from "../../tools/tool.ts";
import { takeSnapshot } from "../../workspace/tracking/files.ts";
import { extraTools } from "./extra-tools.ts";
import { guidanceOf } from "./guidance.ts";
import { hiding } from "./hidden-checks.ts";
import { offered } from "./offer.ts";
import { orientationOf } from "./orientation.ts";
import { maskedText } from "./secrets.ts";

/** Hands the inner loop its tools, and the rules that they work under. */
export async function createLoopWorker(run: RunContext, model: Model): Promise<Worker> {
  const { journal, supplied } = run;
  const guidance = await guidanceOf(run, model.window.tokens);
  const extra = await extraTools(run, { model, instructions: guidance.text, toolbox: () => toolbox });
  const tools = [...(supplied.tools ?? WORK_TOOLS), ...guidance.tools, ...goalTools(run), ...extra].map(
    hiding(run),
  );
  const hooks = callHooks(run);
  const toolbox: Toolbox = {
    ...workbenchOf(run),
    tools: offered(run, model, tools.map(tracked(run))),
    permits: [hooks.before, ...permitsOf(run, tools), snapshotFirst(run)],
    remarks: [...guidance.remarks, hooks.after],
  };
  const isOpening = journal.state.goal !== null && !supplied.tools && threadOf(journal.state).system === "";
  const orientation = isOpening && (await orientationOf(run));
  return loopWorker({
    model,
    toolbox,
    system: systemText(journal.state, paragraphs(guidance.text, orientation), { isCode: !supplied.tools }),
    onText: maskedText(run),
  });
}

export function goalTools(run: RunContext): Tool[] {
  const { goal } = run.journal.state;
  if (!goal) return [];
  return mayDraft(goal)
    ? [...GOAL_TOOLS, proposeChecks((proposal) => draftChecks(run, proposal))]
    : [...GOAL_TOOLS];
}

/** A conversation may only ever read, so its first snapshot waits until something could change. */
function snapshotFirst(run: RunContext): Permit {
  return async ({ effect }) => {
    if (effect !== "read" && run.journal.state.startTree === null) await takeSnapshot(run, "start");
    return undefined;
  };
}

/** What changes while a tool runs is the run's to undo or commit. */
function tracked({ tracker, workspace }: RunContext): (tool: Tool) => Tool {
  async function authorOf({ name, effect }: Tool, input: unknown): Promise<Author> {
    if (effect === "write") return "tool";
    const line = name === "bash" ? textAt(input, "command") : undefined;
    const { onlyReads } = await import("../../tools/permits/only-reads.ts");
    try {
      // What changes during a command that only reads is somebody else's.
      return line !== undefined && onlyReads(line, workspace) ? "unknown" : "command";
    } catch {
      // It is too long or too deeply nested to read.
      return "command";
    }
  }
  return (tool) => {
    if (tool.effect !== "write" && tool.effect !== "command") return tool;
    const run: Tool["run"] = async (input, context) =>
      tracker.during(await authorOf(tool, input), () => tool.run(input, context));
    return { ...tool, run };
  };
}
