import { withdrawable } from "../../../../schema/fold/approvals.ts";
import { type Markup, markup } from "../../../report/markup.ts";
import { wordsOf } from "../../../text/permission.ts";
import { approvalsOf } from "../../../view/panel.ts";
import { button } from "./parts.ts";
import type { Scene } from "./scene.ts";

export function drawApprovals(scene: Scene): Markup {
  const cards = approvalsOf(scene.view).map((question) => {
    const { id, status, subject, detail } = { ...question, ...wordsOf(question) };
    // Enter in a field presses the form's first button, unless that is disabled.
    return markup`<form id="approval-${id}" class="approval card" aria-label="Approval" tabindex="-1">
<p class="note">${status === "waiting" ? "It is waiting for your approval to" : "It was refused, and would still like to"}</p>
<p class="subject">${subject}</p>
${detail !== "" && markup`<pre tabindex="0">${detail}</pre>`}
${status === "waiting" && markup`<p class="note">It goes on without an answer at ${new Date(question.until).toLocaleTimeString()}.</p>`}
<input type="hidden" name="id" value="${id}">
<div id="answers-${id}" class="answers"><button disabled hidden></button>
<input name="reason" data-draft="${scene.report.run} ${id}" aria-label="Note for the model" placeholder="Note for the model (optional)" autocomplete="off">
<label><input type="checkbox" name="always"> For the whole run</label>
${button(scene, "deny", "Deny")}${button(scene, "approve", "Approve", "primary")}
</div>
</form>`;
  });
  return markup`<div id="approvals" role="group" aria-label="Approvals" aria-live="polite" tabindex="-1">${cards}${drawStanding(scene)}</div>`;
}

function drawStanding(scene: Scene): Markup | false {
  const rows = withdrawable(scene.view.run).map(
    (question) =>
      markup`<form id="standing-${question.id}"><span><span class="note">${question.status === "approved" ? "Approved" : "Denied"} for the whole run</span><code>${wordsOf(question).subject}</code></span>
<input type="hidden" name="id" value="${question.id}">${button(scene, "withdraw", "Withdraw")}</form>`,
  );
  return (
    rows.length > 0 &&
    scene.report.status !== "done" &&
    markup`<div id="standing-answers" class="rows card">${rows}</div>`
  );
}
