import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { unlessMissing } from "../config/errors.ts";
import type { OpenCall } from "../events/fold/threads.ts";
import { excerpt } from "../process/excerpt.ts";
import { draftOf } from "../store/atomic-file.ts";
import { hashOf } from "./files/save.ts";
import type { ToolResult, Workbench } from "./tool.ts";

const OUTPUT_BYTES = 2000;

/** Gives each call that a pause or a kill left open its one result. Nothing is run again. */
export function settleOpenCalls(workbench: Workbench): void {
  const { recorder } = workbench;
  for (const [thread, { open }] of Object.entries(recorder.state.threads)) {
    for (const call of open) {
      const output = call.output ?? String(recorder.state.seq + 1);
      recorder.record({
        type: "tool.finished",
        thread,
        call: call.id,
        name: call.name,
        output,
        ...settle(call, workbench),
      });
    }
  }
}

function settle({ output, writing }: OpenCall, { workspace, outputs }: Workbench): ToolResult {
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
