import morphdom from "morphdom";
import type { Markup } from "../../report/markup.ts";
import { spelledOut } from "../../text/plain.ts";
import { restoreDrafts } from "./drafts.ts";

// biome-ignore lint/suspicious/noControlCharactersInRegex: commands colour their output with these.
const COLOURS = /\x1b\[[\d;?]*[A-Za-z]/g;
const NEAR_THE_END_PX = 40;

/** Makes the page as `body` says, and keeps what the reader has typed, opened, focused and scrolled to. */
export function paint(body: Markup): void {
  const app = document.getElementById("app");
  if (!app) return;
  const focused = document.activeElement;
  const havens = havensOf(focused);
  const before = app.querySelector<HTMLElement>("[data-follows]");
  const followed = before?.dataset.follows;
  const wasAtEnd = !before || before.scrollHeight - before.scrollTop - before.clientHeight < NEAR_THE_END_PX;

  const wanted = document.createElement("template");
  const html = spelledOut(body.text.replace(COLOURS, "").replace(/\r\n?/g, "\n"));
  wanted.innerHTML = `<div id="app">${html}</div>`;
  // Left to morphdom, whatever follows these would be moved past them, and lose its selection and scrolling.
  for (const shown of app.querySelectorAll("[id]"))
    if (!wanted.content.getElementById(idOf(shown))) shown.remove();
  morphdom(app, wanted.content, { onBeforeElUpdated: needsUpdate });

  restoreDrafts();
  if (focused !== document.activeElement)
    havens.find(({ isConnected }) => isConnected)?.focus({ preventScroll: true });
  const after = app.querySelector<HTMLElement>("[data-follows]");
  if (after && (wasAtEnd || after.dataset.follows !== followed)) after.scrollTop = after.scrollHeight;
}

/** A form's `id` property is its field of that name, if it has one. */
function idOf(element: Element): string {
  return element.getAttribute("id") ?? "";
}

/** Where the focus may go, best first: it stays, or moves to a part around it. Never to another button, which Enter would press. */
function havensOf(focused: Element | null | undefined): HTMLElement[] {
  if (!(focused instanceof HTMLElement)) return [];
  return [focused, ...havensOf(focused.parentElement?.closest("[tabindex]"))];
}

function needsUpdate(shown: HTMLElement, wanted: HTMLElement): boolean {
  // A fold stays as the reader left it. One that they have not touched may open by itself.
  if (shown instanceof HTMLDetailsElement && wanted instanceof HTMLDetailsElement)
    wanted.open = shown.open || (wanted.open && wanted.hasAttribute("data-untouched"));
  return !(shown.matches("input:not([type=hidden]), textarea") || shown.isEqualNode(wanted));
}
