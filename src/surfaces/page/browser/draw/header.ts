import { LIMITS, spentLimits } from "../../../../schema/fold/budget.ts";
import { bylineOf, figuresOf, titleOf, verdictOf } from "../../../report/headline.ts";
import { pill } from "../../../report/html-blocks.ts";
import { type Markup, markup } from "../../../report/markup.ts";
import { gaugesOf, stateOf } from "../../../view/panel.ts";
import { drawApprovals } from "./approvals.ts";
import { alert, button, jobLink } from "./parts.ts";
import type { Scene } from "./scene.ts";
import { isAboutText } from "./transcript.ts";

const MAIN_ROAD: string[] = ["prepare", "plan", "act", "verify", "review", "prove", "done"];

export function drawHeader(scene: Scene): Markup {
  const { view, report, problem } = scene;
  const { status, reason, next } = report;
  const figures = figuresOf(report).map(
    ({ label, value, detail }) => markup`<div><dt>${label}</dt><dd><b>${value}</b>${detail}</dd></div>`,
  );
  const gauges = gaugesOf(view).map(
    ({ limit, share, used, total }) =>
      markup`<label><span>${limit}</span><span>${used} of ${total}</span><progress value="${share}"></progress></label>`,
  );
  const hasProcess = status === "running" || status === "waiting";
  return markup`<header id="header" tabindex="-1">
<p class="byline"><span id="status" role="status">${pill(verdictOf(report))}</span><span>${bylineOf(report)}</span></p>
<h1>${titleOf(report)}</h1>
<p class="note place">${view.run.workspace}</p>
<div id="standing">
${scene.membership && jobLink(scene.membership)}
${status !== "running" && markup`<p class="reason">${reason}</p>`}
${!hasProcess && next !== "" && markup`<p class="note">Next: <code>${next}</code></p>`}
</div>
<div id="helm">${report.kind === "goal" && !report.undone && machine(scene)}${control(scene)}</div>
<div id="problem">${alert(!isAboutText(problem) && problem?.text)}</div>
${drawApprovals(scene)}
<dl id="figures">${figures}</dl>
${gauges.length > 0 && markup`<div id="budget" role="group" aria-label="Budget">${gauges}</div>`}
</header>`;
}

/** The usual way through the machine. A state that is off it is shown after the phase that it interrupted. */
function machine({ view, report: { status } }: Scene): Markup {
  const now = status === "crashed" ? status : stateOf(view);
  const { phase } = view.run;
  const after = MAIN_ROAD.indexOf(MAIN_ROAD.includes(phase) ? phase : "verify");
  const road = MAIN_ROAD.includes(now) ? MAIN_ROAD : MAIN_ROAD.toSpliced(after + 1, 0, now);
  const states = road.map(
    (state) => markup`<li${state === now && markup` aria-current="step"`}>${state}</li>`,
  );
  return markup`<ol id="machine" class="is-${status}" aria-label="The machine's state">${states}</ol>`;
}

function control(scene: Scene): Markup | false {
  const { status, kind } = scene.report;
  if (status === "running" || status === "waiting")
    return markup`<form id="control"><span></span>${button(scene, "pause", scene.busy.has("pause") ? "Pausing…" : "Pause")}</form>`;
  if (status === "done" || kind === "conversation") return false;
  // As in the command that the ending offers, a limit that ran out is doubled.
  const totals = spentLimits(scene.view.run).map((limit) => {
    const { used, format } = LIMITS[limit];
    const total = format(Math.ceil(used(scene.report.spent) * 2));
    return markup`<label>Max ${limit} <input id="max-${limit}-${total}" name="${limit}" value="${total}" size="6" required></label>`;
  });
  return markup`<form id="control"><span>${totals}</span>${button(scene, "resume", "Resume", "primary")}</form>`;
}
