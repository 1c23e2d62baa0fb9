import { loopReviewer, type Reviewer } from "../../agent/reviewer.ts";
import { chooseReviewModel } from "../../model/review-model.ts";
import type { RunContext } from "../../phases/context.ts";
import { callHooks } from "../../phases/hooks/around-calls.ts";
import { fileGuardsOf, refusalOfCommand, rulesOf } from "../../phases/permissions/permits.ts";
import type { ReviewSite } from "../../phases/review/review.ts";
import { workerSettings } from "../../schema/fold/agent.ts";
import { WORK_TOOLS } from "../../tools/builtin.ts";
import type { Toolbox } from "../../tools/pipeline.ts";
import { guidanceOf } from "./guidance.ts";
import { hiding } from "./hidden-checks.ts";

/** Gives a review its model or agent, and the tools that read and run, under the run's rules, in the copy. */
export async function createReviewer(run: RunContext, site: ReviewSite): Promise<Reviewer> {
  const { journal, shell, outputs } = run;
  const settings = workerSettings(journal.state);
  const { workspace, commandOptions, tools, remarks, job } = site;
  // Rules such as read(.env) are relative to the workspace, so they hold for the copy's file too.
  const inCopy = { ...run, workspace };
  const bench = { workspace, recorder: journal, shell, outputs, commandOptions, ...fileGuardsOf(inCopy) };

  const model = await chooseReviewModel(settings, run.workspace);
  if (!model) {
    const [{ programFor }, { outsideReviewer }] = await Promise.all([
      import("../../agent/outside/programs.ts"),
      import("../../agent/outside/reviewer.ts"),
    ]);
    return outsideReviewer({
      program: await programFor(settings.agent ?? ""),
      toolbox: { ...bench, tools, permits: [] },
      // It finds them in the copy, as it does in the workspace.
      instructions: "",
      job,
      refusalOf: (command) => refusalOfCommand(inCopy, command),
    });
  }

  const guidance = await guidanceOf(run, model.window.tokens);
  const looking = WORK_TOOLS.filter(({ effect }) => effect !== "write");
  const toolbox: Toolbox = {
    ...bench,
    tools: [...looking, ...guidance.tools, ...tools].map(hiding(inCopy)),
    permits: [callHooks(run).before, ...rulesOf(inCopy)],
    remarks,
  };
  return loopReviewer(model, { toolbox, instructions: guidance.text, job });
}
