import type { Model } from "../model/model.ts";
import type { TurnEnd } from "../schema/events/pursuit.ts";
import { REVIEW_THREAD } from "../schema/events/review.ts";
import { specOf } from "../tools/arguments.ts";
import type { Toolbox } from "../tools/pipeline.ts";
import type { Agent } from "./agent.ts";
import { compact } from "./context/compact.ts";
import { runLoop } from "./loop.ts";
import { openThread } from "./loop-worker.ts";
import reviewPrompt from "./prompts/system-review.md";
import { servicesText } from "./services-text.ts";
import { fill, paragraphs } from "./template.ts";
import type { Turn } from "./worker.ts";

/**
 * What judges the work. Its brief is in the thread `review`, as is all that it does, so each method can be called
 * again after a kill or an `Outage`, and goes on.
 */
export interface Reviewer {
  inspect(turn: Turn): Promise<TurnEnd>;
  /** Makes room in the context. */
  compact(turn: Turn): Promise<void>;
}

export interface ReviewerParts {
  /** Its workspace is the reviewer's copy. */
  toolbox: Toolbox;
  /** The project's and the user's. */
  instructions: string;
  /** What a compaction puts back. */
  job: string;
}

/** Our own inner loop as the reviewer. */
export function loopReviewer(model: Model, { toolbox, instructions, job }: ReviewerParts): Reviewer {
  const specs = toolbox.tools.map(specOf);
  const agent: Agent = {
    model,
    toolbox,
    specs,
    thread: REVIEW_THREAD,
    purpose: "review",
    job,
    onText: () => {},
  };
  openThread(agent, reviewerRules(toolbox, instructions));
  return {
    inspect: (turn) => runLoop(agent, "review", turn),
    compact: (turn) => compact(agent, turn),
  };
}

export function reviewerRules({ recorder }: Toolbox, instructions: string): string {
  const { goal } = recorder.state;
  const services = goal?.services?.length ? servicesText(goal) : "";
  return fill(reviewPrompt, {
    objective: goal?.objective ?? "",
    instructions: paragraphs(services, instructions),
  });
}
