import * as client from "../../../client/index.ts";
import { planText } from "../../../schema/wording.ts";
import { UsageError } from "../../../util/errors.ts";
import { line } from "../../text/line.ts";
import { listLines } from "../../text/standing.ts";
import type { Desk } from "../desk.ts";
import type { SlashCommand } from "../slash-command.ts";

const MOST_RUNS = 20;

export const plan: SlashCommand = {
  name: "plan",
  hint: "[RUN]",
  description: "show the model's plan",
  run(desk, argument) {
    const { plan } = client.status(runOf(desk, argument, desk.goal?.id)).state;
    desk.tell(line(planText(plan) || "There is no plan yet."));
  },
};

export const diff: SlashCommand = {
  name: "diff",
  hint: "[RUN]",
  description: "show what has changed in the files",
  async run(desk, argument) {
    // A conversation that has only read has nothing to show.
    const patch = await client.diff(
      runOf(desk, argument, desk.newest?.startTree ? undefined : desk.goal?.id),
    );
    if (patch) desk.options.show({ type: "diff", patch });
    else desk.tell(line("No file has changed."));
  },
};

export const report: SlashCommand = {
  name: "report",
  hint: "[RUN]",
  description: "show what was done, proven and spent",
  async run(desk, argument) {
    const run = runOf(desk, argument, desk.goal?.id);
    const [{ gather }, { markdownOf }] = await Promise.all([
      import("../../report/gather.ts"),
      import("../../report/markdown.ts"),
    ]);
    const { report } = await gather(run);
    desk.options.show({ type: "markdown", text: markdownOf(report, { folds: false }) });
  },
};

export const runs: SlashCommand = {
  name: "runs",
  hint: "",
  description: "list the runs of this folder",
  run(desk) {
    const { runs, unreadable } = client.list(desk.options.here);
    const older = runs.length - MOST_RUNS;
    desk.tell(
      ...unreadable.map((why) => line(why, "warning")),
      ...(runs.length > 0 ? listLines(runs.slice(0, MOST_RUNS)) : [line("No runs here yet.")]),
      ...(older > 0 ? [line(`See ${older} older with: untildone list`, "quiet")] : []),
    );
  },
};

function runOf(desk: Desk, prefix: string, preferred: string | undefined): string {
  const run = prefix === "" ? (preferred ?? desk.newest?.id) : client.find(desk.options.here, prefix);
  if (run === undefined) throw new UsageError("Nothing has run here yet. Say something, or set a /goal.");
  return run;
}
