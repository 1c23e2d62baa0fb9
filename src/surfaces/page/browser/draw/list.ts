import type { BatchView, JobView } from "../../../../fleet/view.ts";
import { budgetText } from "../../../../schema/wording.ts";
import { formatDollars, formatDuration, plural } from "../../../../util/format.ts";
import { code, note } from "../../../report/blocks.ts";
import { titleOf } from "../../../report/headline.ts";
import { block } from "../../../report/html-blocks.ts";
import { type Markup, markup } from "../../../report/markup.ts";
import { testsIn } from "../../../report/series.ts";
import type { RunStatus } from "../../../rpc/status.ts";
import { alert, HOME, pill, section } from "./parts.ts";

export interface Listing {
  runs: RunStatus[];
  unreadable: string[];
  batches: BatchView[];
}

const AGO = new Intl.RelativeTimeFormat("en", { numeric: "auto" });
const UNITS = [
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
] as const;

export function drawList(listing: Listing | undefined, problem: string): Markup {
  return markup`<main class="list" id="list"><nav>${HOME}</nav><h1>Runs on this machine</h1>${alert(problem)}${listing && groups(listing)}</main>`;
}

function groups({ runs, batches, unreadable }: Listing): Markup {
  const here = new Set(runs.map(({ run }) => run));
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
  batches.map((batch) => drawBatch(batch, here)),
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
  return markup`<a class="row" id="row-${run}" href="#/run/${run}">${pill(status.status)}
<span class="what"><b>${titleOf({ objective })}</b><span class="note">${dotted(run, doing, workspace)}</span>
${approvals.length > 0 && markup`<span class="note warning">${plural(approvals.length, "approval")} to answer</span>`}</span>
${passing(status)}<span class="note spent"><span>${spentText(spent)}</span><span>${ago(updated)}</span></span></a>`;
}

function drawBatch(
  { batch, file, status, started, budget, spent, jobs }: BatchView,
  here: ReadonlySet<string>,
): Markup {
  const done = jobs.filter((job) => job.status === "done").length;
  return markup`<details class="rows card" id="batch-${batch}"${status === "running" && " open"}>
<summary class="row">${pill(status)}
<span class="what"><b>${file.split("/").at(-1)}</b><span class="note">${dotted(batch, budgetText(budget) && `budget ${budgetText(budget)}`, file)}</span></span>
${bar(done, jobs.length, "jobs")}<span class="note spent"><span>${spentText(spent)}</span><span>${ago(started)}</span></span></summary>
${jobs.map((job) => drawJob(job, here.has(job.run)))}</details>`;
}

/** A job has a run to open once it has started, unless another machine took it. */
function drawJob(
  { name, repo, needs, run, status, branch, reason, spent }: JobView,
  isHere: boolean,
): Markup {
  const about = dotted(branch ?? reason ?? (needs.length > 0 && `needs ${needs.join(", ")}`), repo);
  const cells = markup`${pill(status)}<span class="what wide"><b>${name}</b><span class="note" title="${about}">${about}</span></span><span class="note spent">${spent.seconds > 0 && spentText(spent)}</span>`;
  return isHere
    ? markup`<a class="row" href="#/run/${run}">${cells}</a>`
    : markup`<div class="row">${cells}</div>`;
}

function passing({ checks }: RunStatus): Markup {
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
