import type { Membership } from "../../../../fleet/view.ts";
import { type Markup, markup } from "../../../report/markup.ts";
import type { Scene } from "./scene.ts";

export const HOME = markup`<a id="home" href="#/">untildone</a>`;

export function jobLink({ batch, job }: Membership): Markup {
  return markup`<p id="job" class="note place">Job <b>${job.name}</b> of <a href="#/batch/${batch.batch}">${batch.file.split("/").at(-1)}</a></p>`;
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

export function fold(
  { folds }: Scene,
  id: string,
  summary: Markup,
  body: () => Markup | Markup[],
  startsOpen = false,
): Markup {
  const isOpen = folds.get(id) ?? startsOpen;
  return markup`<details id="${id}"${isOpen && " open"}${!folds.has(id) && " data-untouched"}><summary>${summary}</summary>${isOpen && body()}</details>`;
}
