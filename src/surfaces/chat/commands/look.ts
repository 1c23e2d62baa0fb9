import * as client from "../../../client/index.ts";
import { planText } from "../../../schema/wording.ts";
import { UsageError } from "../../../util/errors.ts";
import { line } from "../../text/line.ts";
import { listLines } from "../../text/standing.ts";
import type { ChatSession, SlashCommand } from "../session.ts";

const MOST_RUNS = 20;

export const plan: SlashCommand = {
  name: "plan",
  hint: "[RUN]",
  description: "show the model's plan",
  run(session, argument) {
    const { plan } = client.status(runOf(session, argument, session.goal?.id)).state;
    session.tell(line(planText(plan) || "There is no plan yet."));
  },
};

export const diff: SlashCommand = {
  name: "diff",
  hint: "[RUN]",
  description: "show what has changed in the files",
  async run(session, argument) {
    const patch = await client.diff(runOf(session, argument, session.goal?.id));
    if (patch) session.options.show({ type: "diff", patch });
    else session.tell(line("No file has changed."));
  },
};

export const report: SlashCommand = {
  name: "report",
  hint: "[RUN]",
  description: "show what was done, proven and spent",
  async run(session, argument) {
    const run = runOf(session, argument, session.goal?.id);
    const [{ gather }, { markdownOf }] = await Promise.all([
      import("../../report/gather.ts"),
      import("../../report/markdown.ts"),
    ]);
    const { report } = await gather(run);
    session.options.show({ type: "markdown", text: markdownOf(report, { folds: false }) });
  },
};

export const runs: SlashCommand = {
  name: "runs",
  hint: "",
  description: "list the runs of this folder",
  run(session) {
    const { runs, unreadable } = client.list(session.options.here);
    const older = runs.length - MOST_RUNS;
    session.tell(
      ...unreadable.map((why) => line(why, "warning")),
      ...(runs.length > 0 ? listLines(runs.slice(0, MOST_RUNS)) : [line("No runs here yet.")]),
      ...(older > 0 ? [line(`See ${older} older with: untildone list`, "quiet")] : []),
    );
  },
};

function runOf(session: ChatSession, prefix: string, preferred: string | undefined): string {
  const run = prefix === "" ? (preferred ?? session.newest?.id) : client.find(session.options.here, prefix);
  if (run === undefined) throw new UsageError("Nothing has run here yet. Say something, or set a /goal.");
  return run;
}
