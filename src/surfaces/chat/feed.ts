import * as client from "../../client/index.ts";
import type { RunState } from "../../schema/fold/state.ts";
import { viewOf } from "../replay/views.ts";
import { EMPTY_VIEW, reduce, type View } from "../view/view.ts";
import type { Output } from "./output.ts";

/** One run's updates on their way to a surface, each event once and in order. */
export class Feed {
  view: View = EMPTY_VIEW;

  constructor(private readonly show: (output: Output) => void) {}

  get state(): RunState {
    return this.view.run;
  }

  take(update: client.Update, past = false): void {
    if ("event" in update && update.event.seq <= this.state.seq) return;
    this.view = reduce(this.view, update);
    const { view } = this;
    this.show(
      "event" in update ? { type: "event", ...update, view, past } : { type: "text", ...update, view },
    );
  }

  /** Begins where the run now stands. */
  skipTo(run: string): void {
    this.view = viewOf(run);
    this.show({ type: "found", view: this.view });
  }

  /** Takes all that the run has recorded so far. */
  async catchUp(run: string, { past = false } = {}): Promise<void> {
    const { seq } = client.status(run).state;
    if (this.state.seq >= seq) return;
    for await (const update of client.subscribe(run, { after: this.state.seq })) {
      if ("event" in update) this.take(update, past);
      if (this.state.seq >= seq) return;
    }
  }
}
