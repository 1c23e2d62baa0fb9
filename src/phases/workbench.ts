import type { Workbench } from "../tools/tool.ts";
import { protectingGuard } from "./checking/protect.ts";
import type { RunContext } from "./context.ts";
import { fileGuardsOf } from "./permissions/permits.ts";

export function workbenchOf(run: RunContext): Workbench {
  const { workspace, journal, shell, outputs } = run;
  const { writeGuards, isUnreadable } = fileGuardsOf(run);
  return {
    workspace,
    recorder: journal,
    shell,
    outputs,
    isUnreadable,
    writeGuards: [...writeGuards, protectingGuard(run)],
  };
}
