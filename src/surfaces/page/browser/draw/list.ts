import type { BatchView, JobView } from "../../../../fleet/view.ts";
import { budgetText } from "../../../../schema/wording.ts";
import { formatDollars, formatDuration, plural } from "../../../../util/format.ts";
import { code, note } from "../../../report/blocks.ts";
import { titleOf, verdictOf } from "../../../report/headline.ts";
import { block, pill } from "../../../report/html-blocks.ts";
import { type Markup, markup } from "../../../report/markup.ts";
import { testsIn } from "../../../report/series.ts";
import type { RunStatus } from "../../../rpc/status.ts";
import { alert, HOME, section } from "./parts.ts";

export interface Listing {
  runs: RunStatus[];
  unreadable: string[];
  batches: BatchView[];
}

type Folds = ReadonlyMap<string, boolean>;

const AGO = new Intl.RelativeTimeFormat("en", { numeric: "auto" });
const UNITS = [
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
] as const;

export function drawList(listing: Listing | undefined, problem: string, folds: Folds): Markup {
  return markup`<main class="list" id="list"><nav>${HOME}</nav><h1>Runs on this machine</h1>${alert(problem)}${listing && groups(listing, folds)}</main>`;
}

function groups({ runs, batches, unreadable }: Listing, folds: Folds): Markup {
  const undone = new Set(runs.flatMap(({ run, undone }) => (undone ? run : [])));
  const batched = new Set(batches.flatMap(({ jobs }) => jobs.map(({ run }) => run)));
  const atWork = runs.filter(({ status }) => status === "running" || status === "waiting");
  const others = runs.filter((run) => !atWork.includes(run) && !batched.has(run.run));
  const rows = (some: RunStatus[]): Markup[] =>
    some.length > 0 ? [markup`<div class="rows card">${some.map(drawRun)}</div>`] : [];
  const none = note("None yet. In a project, start one with: ", code('untildone run "make all tests pass"'));
  return markup`${runs.length + batches.length === 0 && block(none)}
${section("at-work", "At work", rows(atWork))}
${section(
  "batches",
  "Batches",
  batches.map((batch) => drawBatch(batch, folds, undone)),
)}
${section("ended", "Ended", rows(others))}
${section(
  "unreadable",
  "Cannot be read",
  unreadable.map((why) => block(note(why))),
)}`;
}

function drawRun(status: RunStatus): Markup {
  const { run, objective = "", workspace, phase, approvals, updated, spent } = status;
  const doing = status.status === "running" && phase;
  return markup`<a class="row" id="row-${run}" href="#/run/${run}">${pill(verdictOf(status))}
<span class="what"><b>${titleOf({ objective })}</b><span class="note">${dotted(run, doing, workspace)}</span>
${approvals.length > 0 && markup`<span class="note warning">${plural(approvals.length, "approval")} to answer</span>`}</span>
${passing(status)}<span class="note spent"><span>${spentText(spent)}</span><span>${ago(updated)}</span></span></a>`;
}

function drawBatch(
  { batch, file, status, started, budget, spent, jobs }: BatchView,
  folds: Folds,
  undone: ReadonlySet<string>,
): Markup {
  const done = jobs.filter((job) => job.status === "done").length;
  return markup`<details class="rows card" id="batch-${batch}"${(folds.get(`batch-${batch}`) ?? status === "running") && " open"}>
<summary class="row">${pill(status)}
<span class="what"><b>${file.split("/").at(-1)}</b><span class="note">${dotted(batch, budgetText(budget) && `budget ${budgetText(budget)}`, file)}</span></span>
${bar(done, jobs.length, "jobs")}<span class="note spent"><span>${spentText(spent)}</span><span>${ago(started)}</span></span></summary>
${jobs.map((job) => drawJob(job, undone.has(job.run)))}</details>`;
}

/** A job opens as its run. Without one on this machine, it opens to all that its batch knows. */
function drawJob(
  { name, repo, needs, run, status, branch, reason, spent }: JobView,
  isUndone: boolean,
): Markup {
  const about = dotted(branch ?? reason ?? (needs.length > 0 && `needs ${needs.join(", ")}`), repo);
  return markup`<a class="row" id="job-${run}" href="#/run/${run}">${pill(isUndone ? "undone" : status)}<span class="what wide"><b>${name}</b><span class="note why">${about}</span></span><span class="note spent">${spent.seconds > 0 && spentText(spent)}</span></a>`;
}

function passing({ checks, undone }: RunStatus): Markup {
  if (undone) return markup`<span></span>`;
  const tests = testsIn(checks);
  if (tests?.total) return bar(tests.passed, tests.total, "tests");
  return checks.length > 0
    ? bar(checks.filter(({ passed }) => passed).length, checks.length, "checks")
    : markup`<span></span>`;
}

function bar(count: number, total: number, what: string): Markup {
  return markup`<span class="note bar">${count} of ${total} ${what}<progress value="${count}" max="${total}" aria-hidden="true"></progress></span>`;
}

function spentText({ seconds, cost }: BatchView["spent"]): string {
  return dotted(formatDuration(seconds), cost !== null && formatDollars(cost));
}

function ago(time: string): string {
  const seconds = (Date.now() - Date.parse(time)) / 1000;
  const unit = UNITS.find(([, length]) => seconds >= length);
  return unit ? AGO.format(-Math.floor(seconds / unit[1]), unit[0]) : "just now";
}

function dotted(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}
