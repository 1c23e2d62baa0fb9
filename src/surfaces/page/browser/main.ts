import "./no-eval.ts";
import { markup } from "../../report/markup.ts";
import { Connection } from "./connection.ts";
import { holdDrafts, saveDraft } from "./drafts.ts";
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
/** One for the life of the page, so that Back finds it as it was left. */
const list = new ListScreen(host);
let screen = screenAt(location.hash);
let drawing: ReturnType<typeof setTimeout> | undefined;
let drawnAt = -DRAW_MS;

history.scrollRestoration = "manual";

addEventListener("hashchange", () => {
  screen.close();
  screen = screenAt(location.hash);
  if (link.state === "open") screen.connect();
  paint(markup``);
  scrollTo(0, 0);
  draw();
  if (document.activeElement === document.body)
    document.getElementById("home")?.focus({ preventScroll: true });
});

addEventListener("submit", async (event) => {
  event.preventDefault();
  const button = event.submitter;
  if (!(button instanceof HTMLButtonElement && button.form) || button.ariaDisabled === "true") return;
  const { form, value } = button;
  const fields = Object.fromEntries([...new FormData(form)].map(([name, text]) => [name, String(text)]));
  const dropDrafts = holdDrafts(form);
  if (await screen.act?.(value, fields)) dropDrafts();
});

addEventListener("input", ({ target }) => {
  if (target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement) saveDraft(target);
});

addEventListener("keydown", (event) => {
  const { target, key, shiftKey, isComposing } = event;
  if (key !== "Enter" || isComposing) return;
  if (target instanceof HTMLTextAreaElement && !shiftKey) {
    event.preventDefault();
    target.form?.querySelector("button")?.click();
  } else if (target instanceof HTMLInputElement && target.type === "checkbox") {
    event.preventDefault();
    target.click();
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
  if (run) return new RunScreen(host, run);
  list.open(/^#\/batch\/(\w+)$/.exec(hash)?.[1]);
  return list;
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
  screen.drawn?.();
  drawnAt = performance.now();
}
