import { excerpt } from "../../process/excerpt.ts";
import { textAt } from "../../tools/permits/policy.ts";
import type { Refused } from "../../tools/pipeline.ts";
import type { Tool } from "../../tools/tool.ts";
import { oneLine } from "../../util/format.ts";
import { maskSecrets } from "../../util/masking.ts";
import type { RunContext } from "../context.ts";
import { type Asking, askApproval, questionId } from "./approvals.ts";

const PREVIEW_BYTES = 8000;
export const GO_ON =
  "Do not try to reach the same end by another way. Go on with what you can do without it.";

interface Grounds extends Pick<Asking, "covers"> {
  /** Completes "It needs approval …". */
  why: string;
  context: { thread: string; call: string };
}

/** Asks the user about a call. Gives the refusal, unless they approve. */
export async function approvalOf(
  run: RunContext,
  tool: Tool,
  input: unknown,
  { why, covers, context: { thread, call } }: Grounds,
): Promise<Refused | undefined> {
  const asking = { ...describe(tool, input), covers, about: { thread, call } };
  const answer = await askApproval(run, asking);
  if (answer === "approved") return undefined;
  if (answer === "denied") return { reason: "The user denied it.", advice: GO_ON };
  return {
    reason: `It needs approval ${why}, and nobody was there to give it.`,
    advice: `The user will be told. ${GO_ON}`,
    question: questionId(asking),
    remedy: `untildone approve ${questionId(asking)} --run ${run.journal.state.id}`,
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
    diff: true,
    exact: JSON.stringify(input),
  };
}
