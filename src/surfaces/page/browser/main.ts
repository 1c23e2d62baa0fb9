import "./no-eval.ts";
import { markup } from "../../report/markup.ts";
import { Connection } from "./connection.ts";
import { ListScreen } from "./list-screen.ts";
import { paint } from "./paint.ts";
import { RunScreen } from "./run-screen.ts";
import type { Host, Screen } from "./screen.ts";

/** However fast events come, the page is drawn at most this often. */
const DRAW_MS = 80;

const link = new Connection({
  opened() {
    screen.connect();
    changed();
  },
  closed: changed,
  notified: (notification) => screen.notify?.(notification),
});
const host: Host = { link, changed };
let screen = screenAt(location.hash);
let drawing: ReturnType<typeof setTimeout> | undefined;
let drawnAt = -DRAW_MS;

addEventListener("hashchange", () => {
  screen.close();
  screen = screenAt(location.hash);
  if (link.state === "open") screen.connect();
  draw();
  scrollTo(0, 0);
  document.getElementById("home")?.focus({ preventScroll: true });
});

addEventListener("submit", async (event) => {
  event.preventDefault();
  const button = event.submitter;
  if (!(button instanceof HTMLButtonElement && button.form) || button.ariaDisabled === "true") return;
  const { form, value } = button;
  const fields = Object.fromEntries([...new FormData(form)].map(([name, text]) => [name, String(text)]));
  const box = form.querySelector("textarea");
  // What was typed stays until the run has it, and what was typed meanwhile stays after that.
  if ((await screen.act?.(value, fields)) && box?.value.startsWith(fields.text ?? ""))
    box.value = box.value.slice(fields.text?.length);
});

addEventListener("keydown", (event) => {
  const { target, key, shiftKey, isComposing } = event;
  if (target instanceof HTMLTextAreaElement && key === "Enter" && !shiftKey && !isComposing) {
    event.preventDefault();
    target.form?.querySelector("button")?.click();
  }
});

addEventListener("click", (event) => {
  if (!(event.target instanceof HTMLButtonElement)) return;
  // By the second click of a double one, the next question or Resume may have taken the button's place.
  if (event.detail > 1) event.preventDefault();
  const { focus } = event.target.dataset;
  if (focus) document.getElementById(focus)?.focus();
});

// This event does not bubble.
addEventListener(
  "toggle",
  ({ target }) =>
    target instanceof HTMLDetailsElement && target.id && screen.toggle?.(target.id, target.open),
  { capture: true },
);

function screenAt(hash: string): Screen {
  const run = /^#\/run\/(\w+)$/.exec(hash)?.[1];
  return run ? new RunScreen(host, run) : new ListScreen(host);
}

function changed(): void {
  drawing ??= setTimeout(draw, drawnAt + DRAW_MS - performance.now());
}

function draw(): void {
  clearTimeout(drawing);
  drawing = undefined;
  const { title, body } = screen.draw();
  const lost = markup`<p class="offline">Not connected, and trying again. If <code>untildone serve</code> was started anew, open the address that it printed.</p>`;
  document.title = `${title} · untildone`;
  paint(markup`<div id="connection" role="status">${link.state === "lost" && lost}</div>${body}`);
  drawnAt = performance.now();
}
