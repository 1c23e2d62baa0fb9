import type { Membership } from "../../../../fleet/view.ts";
import { awaited } from "../../../../schema/fold/approvals.ts";
import { plural } from "../../../../util/format.ts";
import { type Block, note, type Section } from "../../../report/blocks.ts";
import { titleOf, verdictOf } from "../../../report/headline.ts";
import { block, pill } from "../../../report/html-blocks.ts";
import { attemptsApart, charts } from "../../../report/html-history.ts";
import { type Markup, markup } from "../../../report/markup.ts";
import { sectionsOf } from "../../../report/sections.ts";
import { drawHeader } from "./header.ts";
import { alert, HOME, jobLink, section } from "./parts.ts";
import { drawRounds, drawWholeDiff, MOST_UNFOLDED } from "./rounds.ts";
import type { Scene } from "./scene.ts";
import { drawTalk } from "./transcript.ts";

const STEP_MARKS = { todo: "○", doing: "●", done: "✓", blocked: "!" };

/** By id, the sections that come first: while a run works, and once it has ended. */
const LEADING = {
  working: ["open-questions", "attempts"],
  ended: [
    "open-questions",
    "attempts",
    "requirements",
    "checklist",
    "changes-to-tests",
    "what-changed",
    "time-and-cost",
    "checks",
    "proof",
    "review",
  ],
};

/** The report of the run as it stands, with what only a live page has: the machine, the plan, the talk and the controls. */
export function drawRun(scene: Scene): { title: string; body: Markup } {
  const { view, report } = scene;
  // Approvals are answered here and not by a command, and the transcript has the model's last words.
  const shown = { ...report, questions: report.questions.filter(({ answer }) => !answer), model_said: "" };
  const sections = sectionsOf(shown);
  const leading = view.run.ending ? LEADING.ended : LEADING.working;
  const first = leading.flatMap((id) => sections.filter((one) => one.id === id));
  const others = sections.filter((one) => !first.includes(one));
  const apart = attemptsApart(report).map(({ attempt, own }) =>
    section(`attempt-${attempt}`, `Attempt ${attempt}`, [...charts(own), ...drawRounds(scene, own, attempt)]),
  );
  const body = markup`<div class="run" id="run-${report.run}">
<main>
<nav>${HOME}<button class="skip" data-focus="${report.status === "done" ? "talk" : "text"}">To the transcript</button></nav>
${drawHeader(scene)}${first.map((one) => drawSection(one, scene))}
${section("charts", "Progress", charts(report))}
${section("plan", "Plan", drawPlan(scene))}
${section("rounds", "Rounds", drawRounds(scene, report))}
${apart}${others.map((one) => drawSection(one, scene))}
</main>
${drawTalk(scene)}
</div>`;
  const isAsking = awaited(view.run) !== undefined;
  return { title: `${isAsking ? "needs approval" : verdictOf(report)}: ${titleOf(report)}`, body };
}

/** While the run is being read, or if it cannot be. A job may have no run here, and then its batch says why. */
export function drawAbsence(problem: string | undefined, membership: Membership | undefined): Markup {
  const body = membership ? drawJob(membership, problem) : alert(problem) || block(note("Reading the run…"));
  return markup`<main class="list"><nav>${HOME}</nav>${body}</main>`;
}

function drawJob(membership: Membership, problem: string | undefined): Markup {
  const { batch, job } = membership;
  const where = batch.temporal
    ? "Its run is on a worker of the fleet."
    : job.spent.steps > 0 && problem
      ? problem
      : "Its run has not started.";
  return markup`<p id="status" class="byline">${pill(job.status)}</p><h1>${job.name}</h1>${jobLink(membership)}
<p class="reason">${job.reason ?? job.branch}</p>${block(note(where))}`;
}

function drawSection({ id, title, blocks }: Required<Section>, scene: Scene): Markup | false {
  const { view, report, stored } = scene;
  if (id === "proof" && !report.proof) return false;
  if (id !== "what-changed") return section(id, title, blocks.map(block));
  if (!stored.value)
    return section(id, title, [alert(stored.problem) || block(note("Reading the snapshots…"))]);
  const count = report.files?.length ?? 0;
  const hasEnded = view.run.ending !== null;
  // A long list would push the diff out of sight.
  const listed: Block[] =
    count > MOST_UNFOLDED
      ? [{ kind: "folded", summary: plural(count, "file"), isOpen: false, blocks }]
      : blocks;
  const diff = report.files && (count > 0 || !hasEnded) ? [drawWholeDiff(scene, hasEnded)] : [];
  return section(id, title, [...listed.map(block), ...diff]);
}

function drawPlan({ view: { run } }: Scene): Markup[] {
  const steps = run.plan.map(
    ({ text, status }) =>
      markup`<li class="${status}"><span class="mark" role="img" aria-label="${status}">${STEP_MARKS[status]}</span><span>${text}</span></li>`,
  );
  return steps.length > 0 ? [markup`<ol class="plan card">${steps}</ol>`] : [];
}
