import { type Markup, markup } from "../../../report/markup.ts";
import { wordsOf } from "../../../text/permission.ts";
import { approvalsOf } from "../../../view/panel.ts";
import { button } from "./parts.ts";
import type { Scene } from "./scene.ts";

export function drawApprovals(scene: Scene): Markup {
  const cards = approvalsOf(scene.view).map((question) => {
    const { id, status, subject, detail } = { ...question, ...wordsOf(question) };
    // A form's first button is the one that Enter presses in its text field, and a reason goes with a no.
    return markup`<form id="approval-${id}" class="approval card" aria-label="Approval" tabindex="-1">
<p class="note">${status === "waiting" ? "It is waiting for your approval to" : "It was refused, and would still like to"}</p>
<p class="subject">${subject}</p>
${detail !== "" && markup`<pre tabindex="0">${detail}</pre>`}
${status === "waiting" && markup`<p class="note">It goes on without an answer at ${new Date(question.until).toLocaleTimeString()}.</p>`}
<input type="hidden" name="id" value="${id}">
<div class="answers">
<input name="reason" aria-label="Why not, for the model" placeholder="Why not (optional)" autocomplete="off">
<label><input type="checkbox" name="always"> For the whole run</label>
${button(scene, "deny", "Deny")}${button(scene, "approve", "Approve", "primary")}
</div>
</form>`;
  });
  return markup`<div id="approvals" aria-live="polite">${cards}</div>`;
}
