import { oneLine, shellWord } from "../config/format.ts";
import { maskSecrets } from "../config/masking.ts";
import { trustWarning } from "../config/settings/load.ts";
import { instructionsWarning } from "../extensions/instructions.ts";
import { excerpt } from "../process/excerpt.ts";
import { usesNoMask, writesNoMask } from "../tools/permits/masks.ts";
import { Policy, textAt } from "../tools/permits/policy.ts";
import type { Permit, Refused } from "../tools/pipeline.ts";
import type { Tool, Workbench } from "../tools/tool.ts";
import { type Asking, askApproval, questionId } from "./approvals.ts";
import type { Site } from "./run.ts";

const PREVIEW_BYTES = 8000;
const GO_ON = "Do not try to reach the same end by another way. Go on with what you can do without it.";

/** What a new run does not take from its project, and the user should know of. */
export async function distrustWarnings(workspace: string): Promise<string[]> {
  return [await trustWarning(workspace), instructionsWarning(workspace)].filter((text) => text !== undefined);
}

/** What every call must pass, in order. Warns of rules that can match none of these tools. */
export function permitsOf(site: Site, tools: readonly Tool[]): Permit[] {
  const policy = policyOf(site);
  for (const rule of [...policy.deny, ...policy.allow]) {
    const message = rule.flaw(tools);
    if (message) site.journal.record({ type: "run.warned", message });
  }
  return [usesNoMask, (tool, input) => decide(site, policy, tool, input)];
}

/** What holds for a file whichever tool reaches it, even one that does not name it in a `path`. */
export function fileGuardsOf(site: Site): Pick<Workbench, "writeGuards" | "isUnreadable"> {
  const policy = policyOf(site);
  return {
    writeGuards: [
      ({ path }) =>
        policy.mode === "read-only" ? "This run is read-only." : policy.refusalOfPath("write", path),
      writesNoMask,
    ],
    isUnreadable: (path) => policy.refusalOfPath("read", path) !== undefined,
  };
}

/** Why the model may not have this line run, by whatever route: as a check that it drafts, say. Asks nobody. */
export async function refusalOfCommand(site: Site, command: string): Promise<string | undefined> {
  const verdict = await policyOf(site).judge({ name: "bash", effect: "command" }, { command });
  return verdict.kind === "refuse" ? verdict.reason : undefined;
}

/** From the settings that the run has stored, so that no file which the model can reach has a say. */
function policyOf({ workspace, journal }: Site): Policy {
  return new Policy(workspace, journal.state.settings);
}

async function decide(site: Site, policy: Policy, tool: Tool, input: unknown): Promise<Refused | undefined> {
  const verdict = await policy.judge(tool, input);
  const run = site.journal.state.id;
  if (verdict.kind === "allow") return undefined;
  if (verdict.kind === "refuse") {
    const { reason, rule } = verdict;
    return { reason, advice: GO_ON, remedy: rule && `--allow ${shellWord(rule)}` };
  }

  const asking = { ...describe(tool, input), covers: verdict.covers };
  const answer = await askApproval(site, asking);
  if (answer === "approved") return undefined;
  if (answer === "denied") return { reason: "The user denied it.", advice: GO_ON };
  return {
    reason: `It needs approval in the mode ${policy.mode}, and nobody was there to give it.`,
    advice: `The user will be told. ${GO_ON}`,
    remedy: `untildone approve ${questionId(asking)} --run ${run}`,
  };
}

function describe(tool: Tool, input: unknown): Asking {
  const summary = oneLine(maskSecrets(tool.summarize(input)), 200);
  const command = tool.name === "bash" ? textAt(input, "command") : undefined;
  // Never cut: what matters in a command may stand anywhere in it.
  if (command !== undefined) return { subject: `run: ${summary}`, detail: command };
  if (tool.effect !== "write")
    return { subject: `call ${tool.name}: ${summary}`, detail: JSON.stringify(input, null, 2) };

  const marked = (sign: string, key: string): string[] =>
    textAt(input, key)
      ?.replace(/\n$/, "")
      .split("\n")
      .map((line) => `${sign} ${line}`) ?? [];
  const change = maskSecrets(
    [...marked("-", "old_string"), ...marked("+", "new_string"), ...marked("+", "content")].join("\n"),
  );
  return {
    subject: `${tool.name} ${summary}`,
    detail: excerpt(change, PREVIEW_BYTES),
    exact: JSON.stringify(input),
  };
}
