import { caveatsOf, paymentNotes } from "../../agent/outside/choose.ts";
import { programFor } from "../../agent/outside/programs.ts";
import { outsideWorker } from "../../agent/outside/worker.ts";
import type { Worker } from "../../agent/worker.ts";
import { recall } from "../../extensions/memory/recall.ts";
import type { RunContext } from "../../phases/context.ts";
import { refusalOfCommand } from "../../phases/permissions/permits.ts";
import { workbenchOf } from "../../phases/workbench.ts";
import type { Settings } from "../../schema/settings/schema.ts";
import { warnOf } from "../../store/warn.ts";
import { someOf } from "../../util/format.ts";
import { takeSnapshot } from "../../workspace/tracking/files.ts";
import { followAgent } from "../../workspace/tracking/follow-agent.ts";
import { goalTools } from "./loop-worker.ts";
import { maskedText } from "./secrets.ts";

/** Makes another agent program the worker, and tells the user what cannot hold for it. */
export async function createAgentWorker(run: RunContext, settings: Settings): Promise<Worker> {
  const { journal, supplied, mcp } = run;
  const { goal, model, startTree } = journal.state;
  const program = await programFor(settings.agent ?? "");
  // Once a conversation, and not at each of its turns.
  const warn = goal || model?.name !== settings.agent ? warnOf(journal) : () => {};
  for (const note of [...(await paymentNotes(settings)), ...caveatsOf(program, settings)]) warn(note);
  if (supplied.tools) warn(`${program.name} has its own tools, and cannot use those that were given.`);
  const withServers = [
    ...mcp.declarations.map(({ name }) => name),
    ...(Object.keys(supplied.mcpServers ?? {}).length > 0 ? ["the editor"] : []),
  ];
  if (withServers.length > 0)
    warn(
      `The MCP servers of ${someOf(withServers)} are not passed to ${program.name}. It has only those that it finds by itself.`,
    );
  // We would hear of its first change only when that has begun.
  if (!goal && startTree === null) await takeSnapshot(run, "start");
  const worker = outsideWorker({
    program,
    toolbox: { ...workbenchOf(run), tools: goalTools(run), permits: [] },
    known: recall(journal.state, warn),
    onText: maskedText(run),
    refusalOf: (command) => refusalOfCommand(run, command),
  });
  const tracked = <T>(turn: () => Promise<T>): Promise<T> =>
    program.reports.includes("steps") ? followAgent(run, turn) : run.tracker.during("command", turn);
  return {
    ...worker,
    plan: (turn) => tracked(() => worker.plan(turn)),
    act: (turn) => tracked(() => worker.act(turn)),
  };
}
