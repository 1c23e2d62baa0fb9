import { usesNoMask, writesNoMask } from "../../tools/permits/masks.ts";
import { Policy } from "../../tools/permits/policy.ts";
import type { Permit, Refused } from "../../tools/pipeline.ts";
import type { Tool, Workbench } from "../../tools/tool.ts";
import { shellWord } from "../../util/format.ts";
import { approvalOf, GO_ON } from "../approvals/ask-user.ts";
import type { RunContext } from "../context.ts";
import { keepsHooks, objectionToCommand } from "../hooks/around-calls.ts";

/** What every call must pass, in order. Warns of rules that can match none of these tools. */
export function permitsOf(run: RunContext, tools: readonly Tool[]): Permit[] {
  const policy = policyOf(run);
  for (const rule of [...policy.deny, ...policy.allow]) {
    const message = rule.flaw(tools);
    if (message) run.journal.record({ type: "run.warned", message });
  }
  return rulesOf(run);
}

/** The same, with no warnings. */
export function rulesOf(run: RunContext): Permit[] {
  const policy = policyOf(run);
  return [usesNoMask, (...call) => decide(run, policy, ...call)];
}

/** What holds for a file whichever tool reaches it, even one that does not name it in a `path`. */
export function fileGuardsOf(run: RunContext): Pick<Workbench, "writeGuards" | "isUnreadable"> {
  const policy = policyOf(run);
  return {
    writeGuards: [
      ({ path }) =>
        policy.mode === "read-only" ? "This run is read-only." : policy.refusalOfPath("write", path),
      writesNoMask,
      keepsHooks(run),
    ],
    isUnreadable: (path) => policy.refusalOfPath("read", path) !== undefined,
  };
}

/** Why the model may not have this line run, by whatever route: as a check that it drafts, say. Asks nobody. */
export async function refusalOfCommand(run: RunContext, command: string): Promise<string | undefined> {
  const verdict = await policyOf(run).judge({ name: "bash", effect: "command" }, { command });
  return verdict.kind === "refuse" ? verdict.reason : objectionToCommand(run, command);
}

export function isDenied(run: RunContext, tool: Tool): boolean {
  return policyOf(run).deny.some((rule) => rule.coversTool(tool));
}

/** From the settings that the run has stored, so that no file which the model can reach has a say. */
function policyOf({ workspace, journal }: RunContext): Policy {
  return new Policy(workspace, journal.state.settings);
}

async function decide(
  run: RunContext,
  policy: Policy,
  ...[tool, input, context]: Parameters<Permit>
): Promise<Refused | undefined> {
  const verdict = await policy.judge(tool, input);
  if (verdict.kind === "allow") return undefined;
  if (verdict.kind === "refuse") {
    const { reason, rule } = verdict;
    return { reason, advice: GO_ON, remedy: rule && `--allow ${shellWord(rule)}` };
  }
  return approvalOf(run, tool, input, { why: `in the mode ${policy.mode}`, covers: verdict.covers, context });
}
