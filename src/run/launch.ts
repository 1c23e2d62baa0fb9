import { rmSync } from "node:fs";
import { Audience } from "../phases/approvals/audience.ts";
import type { Supplied } from "../phases/context.ts";
import type { RunState } from "../schema/fold/state.ts";
import type { Request } from "../schema/request.ts";
import { JournalFile, type Listener } from "../store/journal.ts";
import type { RunFolder } from "../store/run-folder.ts";
import { messageOf, UsageError } from "../util/errors.ts";
import { Paused } from "../util/interruptions.ts";
import { keepToBranch } from "../workspace/tracking/branch.ts";
import { removeWorktree } from "../workspace/worktree.ts";
import { endAbruptly } from "./at-rest.ts";
import { claim } from "./claim.ts";
import type { Steered } from "./control/requests.ts";
import { serveRequest } from "./control/requests.ts";
import { ControlServer } from "./control/server.ts";
import { live } from "./live.ts";
import { Notifier } from "./monitors/notify.ts";
import { keepProgressFile } from "./monitors/progress-file.ts";
import { checkRequest, type Opening } from "./opening.ts";
import { prepareWorkspace } from "./prepare-workspace.ts";
import { learnRunSecrets } from "./worker/secrets.ts";

export interface Launching extends Supplied {
  onEvent?: Listener;
  /** For what goes wrong after the last event. */
  onWarning?: (message: string) => void;
  /** A supervisor restarts this process if it dies. */
  supervised?: boolean;
  /** Refuse to resume a run that has an ending. */
  onlyIfCrashed?: boolean;
  /** Begin with a compaction. It is asked for only once the run has opened, so that a refusal leaves none due. */
  compacts?: boolean;
}

/** A run that lives in this process. */
export class Launched {
  /** The state at the end. Rejects with a `UsageError` if the run could not start. */
  readonly result: Promise<RunState>;
  readonly audience = new Audience();
  readonly #pause = new AbortController();
  readonly #unsaid: string[] = [];
  #steered: Steered | undefined;
  #isKept: boolean;
  #over = false;

  constructor(
    readonly folder: RunFolder,
    request: Request,
    private readonly launching: Launching = {},
  ) {
    this.#isKept = request.kind === "resume";
    if (request.say !== undefined) this.say(request.say);
    this.result = this.#run(request).finally(() => {
      this.#over = true;
    });
  }

  get isLive(): boolean {
    return !this.#over;
  }

  /** The model gets the text at its next step. */
  say(text: string): void {
    if (this.#over) throw new UsageError(`Run ${this.folder.id} has ended. Resume it first.`);
    if (this.#steered) serveRequest(this.#steered, "say", { text });
    else this.#unsaid.push(text);
  }

  pause(reason = "The run was paused.", handover = false): void {
    this.#pause.abort(new Paused(reason, handover));
  }

  /** For a process that must exit at once: the run reads as paused, and resumes as after a crash. */
  abandon(reason: string): void {
    if (this.#steered && !this.#over) endAbruptly(this.#steered.journal, "paused", reason);
  }

  /** A new run that cannot start leaves nothing behind, unless someone has been given its id to ask about. */
  keep(): void {
    this.#isKept = true;
  }

  async #run(request: Request): Promise<RunState> {
    const opening = await checkRequest(this.folder, request);
    await learnRunSecrets(opening.workspace);
    const lock = await claim(this.folder, opening.workspace);
    const notifier = new Notifier();
    let journal: JournalFile | undefined;
    let isDiscarded = false;
    try {
      journal = new JournalFile(this.folder);
      notifier.follow(journal);
      this.#open(journal, opening, request);
      await this.#live(journal, opening, request);
      return journal.state;
    } catch (error) {
      isDiscarded = error instanceof UsageError && !this.#isKept && journal?.state.spent.steps === 0;
      if (isDiscarded && journal) await discard(journal);
      throw error;
    } finally {
      this.#over = true;
      journal?.close();
      lock.release();
      for (const failure of isDiscarded ? [] : await notifier.finish()) this.launching.onWarning?.(failure);
    }
  }

  #open(journal: JournalFile, { firstEvent }: Opening, request: Request): void {
    const { onEvent, supervised, onlyIfCrashed, compacts } = this.launching;
    const { id, ending } = journal.state;
    if (onlyIfCrashed && ending)
      throw new UsageError(`Run ${id} is ${ending.outcome}, and no longer crashed.`);
    if (onEvent) journal.subscribe(onEvent);
    journal.record({ ...firstEvent(journal.state), ...(supervised && { supervised }) });
    if (request.kind === "resume" && request.isFollowUp && request.say && journal.state.goal)
      journal.record({ type: "goal.extended", text: request.say.trim() });
    if (compacts) journal.record({ type: "compaction.requested" });
    if (journal.state.goal) keepProgressFile(journal);
  }

  async #live(journal: JournalFile, { model }: Opening, request: Request): Promise<void> {
    const pause = (reason: string, handover?: boolean): void => this.pause(reason, handover);
    const steered = { journal, pause };
    const server = new ControlServer(steered, this.audience);
    const onText = (text: string): void => {
      server.stream(text);
      this.launching.onText?.(text);
    };
    let stopWatching: (() => void) | undefined;
    try {
      await prepareWorkspace(journal, request);
      this.#steered = steered;
      for (const text of this.#unsaid) this.say(text);
      stopWatching = keepToBranch(journal, pause);
      await server.listen();
      const supplied = { ...this.launching, onText };
      await live(journal, model, { supplied, audience: this.audience, pausing: this.#pause.signal });
    } catch (error) {
      // With no ending it would read as crashed, and be restarted into the same error.
      endAbruptly(journal, "failed", messageOf(error));
      throw error;
    } finally {
      stopWatching?.();
      server.close();
    }
  }
}

/** Removes all traces of a run that has done no work. */
export async function discard({ folder, state }: Pick<JournalFile, "folder" | "state">): Promise<void> {
  if (state.worktree) await removeWorktree(state.worktree);
  rmSync(folder.path, { recursive: true, force: true });
}
