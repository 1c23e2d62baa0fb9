import type { Status } from "../../../../schema/status.ts";
import { type Markup, markup } from "../../../report/markup.ts";
import { TONES } from "../../../text/summary.ts";
import type { Scene } from "./scene.ts";

export const HOME = markup`<a id="home" href="#/">untildone</a>`;

export function pill(status: Status | "skipped"): Markup {
  return markup`<span class="status ${status === "skipped" ? "quiet" : TONES[status]}">${status}</span>`;
}

export function section(id: string, title: string, body: Markup[]): Markup | false {
  return body.length > 0 && markup`<section id="${id}"><h2>${title}</h2>${body}</section>`;
}

export function alert(text: string | false | undefined): Markup | false {
  return Boolean(text) && markup`<p class="problem" role="alert">${text}</p>`;
}

/** It is never `disabled`, which would take the keyboard's focus from it. */
export function button({ busy }: Scene, action: string, label: string, kind = ""): Markup {
  return markup`<button class="${kind}" value="${action}" aria-disabled="${String(busy.has(action))}">${label}</button>`;
}

export function fold({ opened }: Scene, id: string, summary: Markup, body: () => Markup | Markup[]): Markup {
  const isOpen = opened.has(id);
  return markup`<details id="${id}"${isOpen && " open"}><summary>${summary}</summary>${isOpen && body()}</details>`;
}
