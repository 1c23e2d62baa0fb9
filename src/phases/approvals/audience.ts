/** The people who could answer a question now: at the run's own terminal, or attached to it. */
export class Audience {
  readonly #members = new Set<object>();
  #gone = new AbortController();

  constructor() {
    this.#gone.abort();
  }

  /** Aborts when the last of those now present leaves. Already aborted if nobody is here. */
  get gone(): AbortSignal {
    return this.#gone.signal;
  }

  get isPresent(): boolean {
    return this.#members.size > 0;
  }

  /** Counts one more person, until the returned function is called. */
  join(): () => void {
    if (!this.isPresent) this.#gone = new AbortController();
    const member = {};
    this.#members.add(member);
    return () => {
      this.#members.delete(member);
      if (!this.isPresent) this.#gone.abort();
    };
  }
}
