import type { Supplied } from "../phases/context.ts";
import type { Launched } from "../run/launch.ts";
import type { RunState } from "../schema/fold/state.ts";
import type { Request } from "../schema/request.ts";
import { firstLine } from "../store/journal-reader.ts";
import { RunFolder } from "../store/run-folder.ts";
import { UsageError } from "../util/errors.ts";
import type { Terms } from "./detach.ts";
import type { Update } from "./subscribe.ts";

/**
 * A conversation with a person who is present. Its turns run in this process, so they begin at once and end with
 * it. Between turns it holds no lock, and until the first it leaves nothing on disk.
 */
export class Conversation {
  readonly #folder: RunFolder;
  readonly #unsaid: string[] = [];
  #interruption: AbortController | undefined;
  #launched: Launched | undefined;

  constructor(
    private readonly workspace: string,
    private readonly onUpdate: (update: Update) => void,
    readonly id = RunFolder.newId(),
    private readonly supplied: Pick<Supplied, "mcpServers"> = {},
  ) {
    this.#folder = new RunFolder(id);
  }

  get hasBegun(): boolean {
    return firstLine(this.#folder.journal) !== undefined;
  }

  /** Resolves once the model has replied to `text` and to all that is said meanwhile, or has been stopped. */
  turn(text: string, terms: Terms): Promise<RunState> {
    this.#unsaid.push(text);
    return this.#work(terms);
  }

  /** Adds to the turn in flight. */
  say(text: string): void {
    if (this.#launched?.isLive) this.#launched.say(text);
    else this.#unsaid.push(text);
  }

  compact(terms: Terms): Promise<RunState> {
    return this.#work(terms, true);
  }

  interrupt(): void {
    this.#interruption?.abort();
  }

  async #work({ carry, notes, ...terms }: Terms, compacts = false): Promise<RunState> {
    if (this.#interruption) throw new UsageError("The model is still replying.");
    this.#interruption = new AbortController();
    const { signal } = this.#interruption;
    try {
      let turn = await this.#launch({ ...terms, carry, notes }, signal, compacts);
      // What is said while a turn winds up comes too late for its last request.
      while (turn.state.ending?.outcome === "replied" && (turn.isOwed || this.#unsaid.length > 0))
        turn = await this.#launch(terms, signal);
      return turn.state;
    } finally {
      this.#interruption = undefined;
    }
  }

  async #launch(
    terms: Terms,
    signal: AbortSignal,
    compacts = false,
  ): Promise<{ state: RunState; isOwed: boolean }> {
    const { Launched } = await import("../run/launch.ts");
    const request: Request = this.hasBegun
      ? { kind: "resume", ...terms }
      : { kind: "conversation", workspace: this.workspace, ...terms };
    let isOwed = false;
    const launched = new Launched(this.#folder, request, {
      ...this.supplied,
      compacts,
      onText: (text) => this.onUpdate({ text }),
      onEvent: (event, { phase }) => {
        if (event.type === "message.added" && event.from === "user") isOwed = true;
        if (event.type === "phase.started" && event.phase === "act") isOwed = false;
        if (event.type === "request.started" && phase === "act") isOwed = false;
        this.onUpdate({ event });
      },
    });
    this.#launched = launched;
    // The person has seen its first events, and may go on with it.
    launched.keep();
    launched.audience.join();
    for (const text of this.#unsaid.splice(0)) launched.say(text);
    const interrupt = (): void => launched.pause("Interrupted.");
    if (signal.aborted) interrupt();
    signal.addEventListener("abort", interrupt);
    return { state: await launched.result, isOwed };
  }
}
