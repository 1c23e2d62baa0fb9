import type { NewEvent } from "../schema/events/event.ts";
import { stateOfAttempt } from "../schema/fold/attempts.ts";
import type { RunState } from "../schema/fold/state.ts";
import type { Journal, Listener } from "./journal.ts";
import type { RunFolder } from "./run-folder.ts";

/** The run's journal as one of several attempts uses it: with its own state, and its number on what it records. */
export class AttemptJournal implements Journal {
  readonly folder: RunFolder;
  #seen: { run: RunState; own: RunState } | undefined;

  constructor(
    private readonly run: Journal,
    private readonly attempt: number,
  ) {
    this.folder = run.folder;
  }

  get state(): RunState {
    const run = this.run.state;
    if (this.#seen?.run !== run) this.#seen = { run, own: stateOfAttempt(run, this.attempt) };
    return this.#seen.own;
  }

  elapsed(): number {
    return this.run.elapsed();
  }

  record(event: NewEvent): void {
    this.run.record({ ...event, attempt: this.attempt });
  }

  subscribe(listener: Listener): () => void {
    return this.run.subscribe((event) => {
      if ((event.attempt ?? this.attempt) === this.attempt) listener(event, this.state);
    });
  }
}
