import type { Model } from "../../model/model.ts";
import type { RunContext } from "../../phases/context.ts";
import { objectionToAnswer } from "../../phases/hooks/around-done.ts";
import type { Toolbox } from "../../tools/pipeline.ts";
import { task } from "../../tools/task.ts";
import type { Tool } from "../../tools/tool.ts";

interface MainWorker {
  model: Model;
  instructions: string;
  /** The run's own, which these tools are part of. */
  toolbox(): Toolbox;
}

/** Subagents and the tools of MCP servers. A program that brings its own tools gets neither. */
export async function extraTools(
  run: RunContext,
  { model, instructions, toolbox }: MainWorker,
): Promise<Tool[]> {
  const { journal, supplied, mcp } = run;
  if (supplied.tools) return [];
  const delegating = task(async (job, context) => {
    const { runSubagent } = await import("./subagent.ts");
    const objection = objectionToAnswer.bind(null, run);
    return runSubagent({ journal, model, toolbox: toolbox(), instructions, objection }, job, context);
  });
  if (mcp.declarations.length === 0 && Object.keys(supplied.mcpServers ?? {}).length === 0)
    return [delegating];
  const { mcpTools } = await import("./mcp.ts");
  return [delegating, ...(await mcpTools(run))];
}
