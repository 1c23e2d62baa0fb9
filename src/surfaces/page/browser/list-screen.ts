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

  constructor(private readonly host: Host) {}

  draw(): { title: string; body: Markup } {
    return { title: "Runs", body: drawList(this.#listing, this.#problem) };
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
