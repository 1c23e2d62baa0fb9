import { rmSync } from "node:fs";
import { UsageError } from "../config/errors.ts";
import { MAIN_THREAD } from "../events/conversation.ts";
import type { RunState } from "../events/fold/state.ts";
import { Paused } from "../machine/paused.ts";
import { Journal, type Listener } from "../store/journal.ts";
import type { RunFolder } from "../store/run-folder.ts";
import { claim } from "./claim.ts";
import { live } from "./live.ts";
import { checkRequest, type Request } from "./opening.ts";
import { keepProgressFile } from "./progress-file.ts";
import type { Supplied } from "./run.ts";

/** A run that lives in this process. */
export class Launched {
  /** The state at the end. Rejects with a `UsageError` if the run could not start. */
  readonly result: Promise<RunState>;
  readonly #pause = new AbortController();
  readonly #unsaid: string[] = [];
  #journal: Journal | undefined;
  #over = false;

  constructor(
    readonly folder: RunFolder,
    request: Request,
    supplied: Supplied & { onEvent?: Listener } = {},
  ) {
    if (request.say !== undefined) this.say(request.say);
    this.result = this.#run(request, supplied).finally(() => {
      this.#over = true;
    });
  }

  get isLive(): boolean {
    return !this.#over;
  }

  /** The model gets the text at its next step. */
  say(text: string): void {
    if (this.#over) throw new UsageError(`Run ${this.folder.id} has ended. Resume it first.`);
    if (this.#journal)
      this.#journal.record({ type: "message.added", thread: MAIN_THREAD, from: "user", text });
    else this.#unsaid.push(text);
  }

  pause(reason = "The run was paused."): void {
    this.#pause.abort(new Paused(reason));
  }

  async #run(request: Request, supplied: Supplied & { onEvent?: Listener }): Promise<RunState> {
    const { workspace, model, firstEvent } = await checkRequest(this.folder, request);
    const lock = await claim(this.folder, workspace);
    let journal: Journal | undefined;
    let neverStarted = false;
    try {
      journal = new Journal(this.folder);
      if (supplied.onEvent) journal.subscribe(supplied.onEvent);
      journal.record(firstEvent(journal.state));
      if (journal.state.goal) keepProgressFile(journal);
      this.#journal = journal;
      for (const text of this.#unsaid) this.say(text);
      await live(journal, model, supplied, this.#pause.signal);
      return journal.state;
    } catch (error) {
      neverStarted =
        error instanceof UsageError && request.kind !== "resume" && journal?.state.spent.steps === 0;
      throw error;
    } finally {
      this.#over = true;
      journal?.close();
      if (neverStarted) rmSync(this.folder.path, { recursive: true, force: true });
      lock.release();
    }
  }
}
