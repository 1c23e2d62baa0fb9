import type { Agent } from "../agent.ts";
import { takeModel } from "../fallback.ts";
import type { Turn } from "../worker.ts";
import { isAskedFor, masking, replacement, summaryBytes } from "./rewrites.ts";
import { workingSize } from "./size.ts";
import { summarize } from "./summarize.ts";

/** Masks old tool output, and summarises only if that is not enough. */
export async function compact(agent: Agent, turn: Turn): Promise<void> {
  takeModel(agent);
  const { recorder } = agent.toolbox;
  const size = workingSize(recorder.state);
  const { masked, rewrite } = masking(agent, size);
  if (rewrite && !isAskedFor(agent)) return recorder.record(rewrite);

  const summary = await summarize(agent, { masked, bytes: summaryBytes(size) }, turn);
  recorder.record(replacement(agent, workingSize(recorder.state), summary));
}
