import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { excerpt } from "../process/excerpt.ts";
import { type OpenCall, taskThread, threadOf } from "../schema/fold/threads.ts";
import { draftOf } from "../util/atomic-file.ts";
import { unlessMissing } from "../util/errors.ts";
import { hashOf } from "./files/save.ts";
import type { ToolResult, Workbench } from "./tool.ts";

const OUTPUT_BYTES = 2000;

/**
 * Gives each call that a pause or a kill left open its one result. Nothing is run again. With `keepTasks`, a
 * subagent is left to go on, unless the user has since turned the conversation to something else.
 */
export function settleOpenCalls(workbench: Workbench, { keepTasks = false } = {}): void {
  const { recorder } = workbench;
  const { threads, kind } = recorder.state;
  const isKeeping = keepTasks && (kind === "goal" || threadOf(recorder.state).inbox.length === 0);
  // Subagents first, because a thread is gone once the call that opened it has its result.
  for (const [thread, { open }] of Object.entries(threads).reverse()) {
    for (const call of open) {
      if (isKeeping && call.output !== undefined && taskThread(call.output) in threads) continue;
      const output = call.output ?? String(recorder.state.seq + 1);
      const result = settle(call, workbench);
      recorder.record({
        type: "tool.finished",
        thread,
        call: call.id,
        name: call.name,
        output,
        ...result,
        ...(!result.ok && { interrupted: true }),
      });
    }
  }
}

function settle(
  { output, writing }: OpenCall,
  { workspace, outputs }: Workbench,
): Omit<ToolResult, "images"> {
  if (output === undefined)
    return { ok: false, text: "The run was interrupted before this call started. It did not run." };
  if (writing) {
    const path = join(workspace, writing.path);
    rmSync(draftOf(path), { force: true });
    const bytes = unlessMissing(() => readFileSync(path));
    return bytes && hashOf(bytes) === writing.hash
      ? { ok: true, text: `Wrote ${writing.path}.` }
      : { ok: false, text: `The call was interrupted, and ${writing.path} was not changed.` };
  }
  const soFar = stripVTControlCharacters(
    unlessMissing(() => readFileSync(outputs.pathOf(output), "utf8")) ?? "",
  );
  const shown = soFar && `\nIts output so far:\n${excerpt(soFar, OUTPUT_BYTES, output)}`;
  return {
    ok: false,
    text: `The call was interrupted. It may have done part of its work, and was not run again.${shown}`,
  };
}
