import type { BatchView, JobView } from "../../../fleet/view.ts";
import type { Spend } from "../../../schema/batch/spend.ts";
import { budgetText } from "../../../schema/wording.ts";
import { formatCount, formatDollars, formatDuration, oneLine, plural, someOf } from "../../../util/format.ts";
import { type Line, line, type Tone } from "../../text/line.ts";

const TONES: Record<JobView["status"], Tone> = {
  running: "plain",
  waiting: "quiet",
  done: "good",
  failed: "bad",
  crashed: "bad",
  exhausted: "warning",
  blocked: "warning",
  stalled: "warning",
  paused: "warning",
  skipped: "quiet",
};

export function openingOf({ batch, jobs, budget, temporal }: BatchView): Line {
  const done = jobs.filter(({ status }) => status === "done").length;
  const merges = jobs.filter(({ merge }) => merge).length;
  const parts = [
    `Batch ${batch}: ${plural(jobs.length - merges, "job")}${merges > 0 ? ` and ${plural(merges, "merge")}` : ""}${temporal ? ` on ${temporal}` : ""}`,
    done > 0 && `, ${done} already done`,
    budgetText(budget) ? `. Budget for all: ${budgetText(budget)}.` : ". Each has the budget of one run.",
  ];
  return line(parts.filter(Boolean).join(""), "strong");
}

/** What has just happened to a job, for a log. */
export function changeOf({
  name,
  status,
  run,
  branch,
  reason,
}: Pick<JobView, "name" | "status" | "run" | "branch" | "reason">): Line {
  const detail = status === "running" ? `run ${run}` : (branch ?? oneLine(reason ?? "", 200));
  return line([name, status, detail].filter(Boolean).join(": "), TONES[status]);
}

/** The table in at most `height` lines. Where not all jobs fit, those that run come first. */
export function liveTableOf(view: BatchView, height: number): Line[] {
  const room = Math.max(height - 2, 0);
  const having = (status: string): JobView[] => view.jobs.filter((job) => job.status === status);
  const shown = view.jobs.length <= room ? view.jobs : [...having("running"), ...having("waiting")];
  return [...tableOf(shown.slice(0, room)), totalsOf(view)];
}

export function reportOf(view: BatchView): Line[] {
  const unfinished = view.jobs.filter(({ status, reason }) => reason && !/^(done|paused)$/.test(status));
  const example = view.jobs.find(({ branch }) => branch)?.branch;
  return [
    line(""),
    ...tableOf(view.jobs),
    ...unfinished.flatMap(({ name, reason = "", status }) => [
      line(""),
      line(`${name}: ${reason.replaceAll("\n", "\n  ")}`, TONES[status]),
    ]),
    line(""),
    ...mergedOf(view),
    totalsOf(view),
    ...(example
      ? [line(`A job's report, in its repository: git show ${example}~:.untildone/report.md`)]
      : []),
    ...nextOf(view),
  ];
}

function mergedOf({ jobs }: BatchView): Line[] {
  const byName = new Map(jobs.map((job) => [job.name, job]));
  const merges = jobs.flatMap(({ merge, status }) =>
    merge ? { ...merge, isMerged: status === "done" } : [],
  );
  const merged = merges.filter(({ isMerged }) => isMerged).map(({ job }) => job);
  return [
    ...(merged.length > 0
      ? [line(`Merged into ${merges[0]?.into}, and proven together: ${someOf(merged, 20)}`, "good")]
      : []),
    ...merges.flatMap(({ job, isMerged }) => {
      const branch = byName.get(job)?.branch;
      return isMerged
        ? []
        : line(`Not merged: ${job}, which ${branch ? `stays on ${branch}` : "is not done"}`, "warning");
    }),
  ];
}

function nextOf({ status, jobs, temporal }: BatchView): Line[] {
  if (status === "done") return [];
  const asking = jobs.find((job) => /^(blocked|stalled)$/.test(job.status) && job.spent.steps > 0);
  const answer = temporal ? "change its goal" : `untildone say --run ${asking?.run} "your answer"`;
  const more = jobs.some((job) => job.status === "exhausted") ? ", with a larger budget" : "";
  return [
    ...(asking ? [line(`To help ${asking.name}: ${answer}`)] : []),
    line(`Next: type the same command again${more}. It repeats nothing that is done.`, "strong"),
  ];
}

function tableOf(jobs: readonly JobView[]): Line[] {
  const width = jobs.reduce((most, { name }) => Math.max(most, name.length), "JOB".length);
  const row = (name: string, status: string, run: string, amounts: string[], last = ""): string =>
    [name.padEnd(width), status.padEnd(9), run.padEnd(10), ...amounts.map((text) => text.padStart(6)), last]
      .join("  ")
      .trimEnd();
  return [
    line(row("JOB", "STATUS", "RUN", ["ROUNDS", "STEPS", "COST", "TIME"], "BRANCH"), "strong"),
    ...jobs.map(({ name, status, run, spent, branch }) => {
      const hasRun = status === "running" || spent.seconds > 0;
      return line(
        row(name, status, hasRun ? run : "", hasRun ? amountsOf(spent) : [], branch),
        TONES[status],
      );
    }),
  ];
}

function amountsOf({ rounds, steps, cost, seconds }: Spend): string[] {
  return [String(rounds), String(steps), cost === null ? "?" : formatDollars(cost), formatDuration(seconds)];
}

function totalsOf({ jobs, spent }: BatchView): Line {
  const counts = Object.keys(TONES).flatMap((status) => {
    const count = jobs.filter((job) => job.status === status).length;
    return count > 0 ? [`${count} ${status}`] : [];
  });
  const cost = spent.cost === null ? "cost unknown" : formatDollars(spent.cost);
  const amounts = [
    formatDuration(spent.seconds),
    plural(spent.steps, "step"),
    `${formatCount(spent.tokens)} tokens`,
    cost,
  ];
  return line(`${counts.join(", ")}. Spent: ${amounts.join(", ")}.`, "strong");
}
