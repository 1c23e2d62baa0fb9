import type { Membership } from "../../../fleet/view.ts";
import type { Status } from "../../../schema/status.ts";
import { messageOf } from "../../../util/errors.ts";
import type { Markup } from "../../report/markup.ts";
import type { Patch } from "../../report/patch.ts";
import { reportOf, type Stored } from "../../report/report.ts";
import { stateOf } from "../../view/panel.ts";
import type { TranscriptEntry } from "../../view/transcript.ts";
import { reduce, type View } from "../../view/view.ts";
import type { Notification } from "../protocol.ts";
import { Asked } from "./asked.ts";
import { Disconnected } from "./connection.ts";
import { drawAbsence, drawRun } from "./draw/run.ts";
import type { Scene } from "./draw/scene.ts";
import type { Fields, Host, Screen } from "./screen.ts";

/** A job that has no run yet may get one at any moment. */
const AWAIT_START_MS = 2000;
const UNREAD: Stored = { tests: { fixed: [], broken: [], missing: [], failing: [], added: [] }, files: null };

/** One run: its view, kept current by its events, and what the reader has opened or asked of it. */
export class RunScreen implements Screen {
  #view: View | undefined;
  #hasCrashed = false;
  #isClosed = false;
  #retry: ReturnType<typeof setTimeout> | undefined;
  #earlier: TranscriptEntry[] | undefined;
  #membership: Membership | undefined;
  #problem: (NonNullable<Scene["problem"]> & { isOutage?: boolean }) | undefined;
  readonly #busy = new Set<string>();
  readonly #folds = new Map<string, boolean>();
  readonly #patches = new Map<string, Asked<Patch>>();
  readonly #stored: Asked<Stored>;

  /** `run` may be a prefix, until the view has come. */
  constructor(
    private readonly host: Host,
    private run: string,
  ) {
    this.#stored = new Asked(() => host.link.call("stored", { run: this.run }), host.changed);
  }

  draw(): { title: string; body: Markup } {
    const view = this.#view;
    if (!view) return { title: this.run, body: drawAbsence(this.#problem?.text, this.#membership) };
    const stored = this.#stored.at(`${view.run.tree} ${view.run.latest?.ledger}`);
    return drawRun({
      view,
      report: reportOf(view, this.#status(view), stored.value ?? UNREAD),
      stored,
      earlier: this.#earlier,
      problem: this.#problem,
      busy: this.#busy,
      folds: this.#folds,
      membership: this.#membership,
      patch: (round, attempt) => this.#patch(view, round, attempt),
    });
  }

  async connect(): Promise<void> {
    const { link, changed } = this.host;
    try {
      if (this.#problem?.action === "connect" || this.#problem?.isOutage) this.#problem = undefined;
      const view = this.#view ?? (await link.call("view", { run: this.run }));
      if (this.#isClosed) return;
      // Streamed text has no seq, so what was missed of it cannot be had again.
      this.#view = { ...view, streamed: "" };
      this.run = view.run.id || this.run;
      changed();
      await link.call("subscribe", { run: this.run, after: view.run.seq, answers: true });
    } catch (error) {
      if (!(error instanceof Disconnected)) this.#problem = { action: "connect", text: messageOf(error) };
    }
    // Also for a run that cannot be read: a job that never started has only its batch's word.
    this.#membership = (await link.call("job", { run: this.run }).catch(() => this.#membership)) ?? undefined;
    changed();
    clearTimeout(this.#retry);
    if (this.#membership && !this.#view)
      this.#retry = setTimeout(() => this.#isClosed || this.connect(), AWAIT_START_MS);
  }

  close(): void {
    this.#isClosed = true;
    // If this fails there was no subscription, or it ended with the connection.
    this.host.link.call("unsubscribe", { run: this.run }).catch(() => {});
  }

  notify({ method, params }: Notification): void {
    if (!this.#view || params.run !== this.run) return;
    if (method === "lost") this.#problem = { action: "connect", text: params.reason };
    else this.#hasCrashed = method === "idle" && params.status === "crashed";
    if (method === "event") this.#view = reduce(this.#view, { event: params });
    if (method === "text") this.#view = reduce(this.#view, params);
    this.host.changed();
  }

  async act(action: string, fields: Fields): Promise<boolean> {
    if (this.#busy.has(action)) return false;
    this.#busy.add(action);
    this.#problem = undefined;
    this.host.changed();
    try {
      await this.#request(action, fields);
      return true;
    } catch (error) {
      this.#problem = { action, text: messageOf(error), isOutage: error instanceof Disconnected };
      return false;
    } finally {
      this.#busy.delete(action);
      this.host.changed();
    }
  }

  toggle(id: string, isOpen: boolean): void {
    this.#folds.set(id, isOpen);
    this.host.changed();
  }

  async #request(action: string, fields: Fields): Promise<unknown> {
    const { run, host } = this;
    const { id = "", text = "", reason, before } = fields;
    const always = "always" in fields;
    switch (action) {
      case "pause":
        return host.link.call("pause", { run });
      case "resume":
        return host.link.call("resume", { run, budget: fields });
      case "say":
      case "extend":
        return host.link.call(action, { run, text });
      case "approve":
      case "deny":
        return host.link.call(action, { run, id, always, reason: reason?.trim() || undefined });
      case "withdraw":
        return host.link.call("withdraw", { run, id });
      default:
        this.#earlier = before ? await host.link.call("earlier", { run, before: Number(before) }) : undefined;
    }
  }

  #status(view: View): Status {
    if (view.run.ending) return view.run.ending.outcome;
    if (this.#hasCrashed) return "crashed";
    return stateOf(view) === "waiting" ? "waiting" : "running";
  }

  /** A round that has been judged never changes. Any other diff may, with each step. */
  #patch(view: View, round: number | undefined, attempt: number | undefined): Asked<Patch> {
    const { link, changed } = this.host;
    const { run } = view;
    const key = `${attempt} ${round}`;
    const asked =
      this.#patches.get(key) ?? new Asked(() => link.call("patch", { run: run.id, round, attempt }), changed);
    this.#patches.set(key, asked);
    const history = attempt ? view.histories[attempt - 1] : view;
    const judged = history?.rounds.findLast((one) => one.round === round)?.trees[1];
    return asked.at(judged ?? `${run.tree} ${run.spent.steps} ${Object.keys(run.inFlight).length}`);
  }
}
