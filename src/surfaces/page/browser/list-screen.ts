import { messageOf } from "../../../util/errors.ts";
import type { Markup } from "../../report/markup.ts";
import { Disconnected } from "./connection.ts";
import { drawList, type Listing } from "./draw/list.ts";
import type { Host, Screen } from "./screen.ts";

const POLL_MS = 1500;
/** With very many runs a look takes long, and the server should still be idle for most of the time. */
const REST_PER_WORK = 10;

/** All runs and batches, asked for again and again while the page is in view. */
export class ListScreen implements Screen {
  #listing: Listing | undefined;
  #problem = "";
  #timer: ReturnType<typeof setTimeout> | undefined;
  #isClosed = false;
  /** By id: the folds that the reader has opened or closed. */
  readonly #folds = new Map<string, boolean>();
  /** Where to put the reader once the list is drawn: at a batch that a link names, or where they left it. */
  #place: { batch: string } | { top: number; focused: string } | undefined;

  constructor(private readonly host: Host) {}

  open(batch: string | undefined): void {
    this.#isClosed = false;
    if (!batch) return;
    this.#folds.set(`batch-${batch}`, true);
    this.#place = { batch };
  }

  draw(): { title: string; body: Markup } {
    return { title: "Runs", body: drawList(this.#listing, this.#problem, this.#folds) };
  }

  drawn(): void {
    const place = this.#place;
    if (!place || !this.#listing) return;
    if ("batch" in place) {
      const summary = document.querySelector<HTMLElement>(`#batch-${place.batch} > summary`);
      // A list from before the batch began lacks it, and the next look brings it.
      if (!summary) return;
      summary.focus();
    } else {
      scrollTo(0, place.top);
      document.getElementById(place.focused)?.focus({ preventScroll: true });
    }
    this.#place = undefined;
  }

  toggle(id: string, isOpen: boolean): void {
    this.#folds.set(id, isOpen);
  }

  async connect(): Promise<void> {
    const startedAt = performance.now();
    if (!document.hidden || !this.#listing) await this.#look();
    clearTimeout(this.#timer);
    const rest = Math.max(POLL_MS, REST_PER_WORK * (performance.now() - startedAt));
    if (!this.#isClosed) this.#timer = setTimeout(() => this.connect(), rest);
  }

  close(): void {
    this.#isClosed = true;
    this.#place = { top: scrollY, focused: document.activeElement?.id ?? "" };
    clearTimeout(this.#timer);
  }

  async #look(): Promise<void> {
    const { link, changed } = this.host;
    try {
      const [listed, batches] = await Promise.all([link.call("list", {}), link.call("batches", {})]);
      this.#listing = { ...listed, batches };
      this.#problem = "";
    } catch (error) {
      if (!(error instanceof Disconnected)) this.#problem = messageOf(error);
    }
    changed();
  }
}
