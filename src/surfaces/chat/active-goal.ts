import * as client from "../../client/index.ts";
import type { RunState } from "../../schema/fold/state.ts";
import type { GoalSource } from "../../schema/goal/source.ts";
import { UsageError } from "../../util/errors.ts";
import { oneLine } from "../../util/format.ts";
import { line } from "../text/line.ts";
import { TONES } from "../text/summary.ts";
import { GoalWatcher } from "./goal-watcher.ts";
import type { Output } from "./output.ts";

/** The goal that a chat has in hand. */
export class ActiveGoal {
  #watch: GoalWatcher | undefined;
  /** The folder's newest goal, found at rest. Its past is not shown unless it is taken up. */
  #found: RunState | undefined;
  #isInterrupted = false;
  /** The goal's newest event of which the conversation has been told. */
  #told = "";

  constructor(
    private readonly here: string,
    private readonly show: (output: Output) => void,
  ) {}

  get state(): RunState | undefined {
    const state = this.#watch?.feed.state ?? this.#found;
    return state?.isCleared ? undefined : state;
  }

  get work(): Promise<void> | undefined {
    return this.#watch?.work;
  }

  get isAtWork(): boolean {
    return this.work !== undefined;
  }

  /** The goal that is yet to be met. */
  get unmet(): RunState | undefined {
    return this.state?.ending?.outcome === "done" ? undefined : this.state;
  }

  /** Whether the goal was interrupted, or has asked this person something, so that their next words take it on. */
  get awaitsInput(): boolean {
    const isAwaited = this.#isInterrupted || this.#watch?.feed.state.ending?.outcome === "blocked";
    return isAwaited && this.unmet !== undefined;
  }

  /** Whether the goal was met while this person watched, so that their next request adds to it. */
  get takesFollowUp(): boolean {
    return this.#watch !== undefined && this.state?.ending?.outcome === "done";
  }

  async attach(): Promise<void> {
    await this.look();
    const state = this.#found;
    if (!state || this.#watch) return;
    const status = state.ending?.outcome ?? "crashed";
    const next =
      status === "done"
        ? "See it with /report, or add to it with /goal resume MORE WORK."
        : "See it with /goal, or go on with /goal resume.";
    const text = `The last goal here is ${status}: ${oneLine(state.goal?.objective ?? "", 60)}. ${next}`;
    this.show({ type: "lines", lines: [line(text, TONES[status])] });
  }

  /** Takes in what has been done to the folder's goal from elsewhere, and any newer one. */
  async look(): Promise<void> {
    if (this.isAtWork || (await this.#attachIfAtWork())) return;
    this.#found = this.#newest();
    if (this.#watch && this.#found && this.#found.id !== this.#watch.run) await this.leave();
    await this.#watch?.look();
  }

  async start(source: GoalSource, terms: client.Terms): Promise<void> {
    if (this.isAtWork)
      throw new UsageError("A goal is being pursued. Change it with /goal edit, or end it with /goal clear.");
    const request = { kind: "goal", workspace: this.here, source, ...terms } as const;
    await this.#follow(await client.start(request, { attended: true }), false);
  }

  /** Asks something of the goal's run, and shows what came of it. */
  async act<T>(ask: (run: string) => Promise<T>): Promise<T> {
    const { id } = this.state ?? {};
    if (!id) throw new UsageError("There is no goal. Set one with: /goal make all tests pass");
    if (this.#watch?.run !== id) await this.#follow(id, true);
    try {
      return await ask(id);
    } finally {
      await this.#watch?.look();
      // A process outlasts its last event by a moment.
      if (this.#watch?.feed.state.ending) await this.work;
      await this.#watch?.look();
      if (this.isAtWork) this.#isInterrupted = false;
      this.show({ type: "changed" });
    }
  }

  /** False if the text is not for a goal: none is at work or awaits words, and it is no follow-up. */
  async steer(text: string, notes: string[] = []): Promise<boolean> {
    await this.#watch?.look();
    if (this.#watch?.feed.state.ending) await this.work;
    await this.look();
    if (this.isAtWork) await this.act((run) => client.say(run, [...notes, text].join("\n\n")));
    else if (this.awaitsInput) await this.resume({ settings: {}, overrides: {}, say: text, notes });
    // A question about the work is for the conversation: it must not start another night of it.
    else if (this.takesFollowUp && !/[?？]$/.test(text))
      await this.resume({ settings: {}, overrides: {}, say: text, notes, isFollowUp: true });
    else return false;
    return true;
  }

  resume(terms: client.Terms): Promise<void> {
    return this.act((run) => client.resume(run, terms, { attended: true }));
  }

  async pause(): Promise<void> {
    await this.act((run) => client.pause(run));
    this.#isInterrupted = false;
  }

  async interrupt(): Promise<void> {
    if (!this.isAtWork) return;
    const reason = "Interrupted. Say what to do differently, and it goes on.";
    this.#isInterrupted = (await this.act((run) => client.pause(run, reason))).status === "paused";
  }

  /** A goal that this chat has not touched keeps its own terms. */
  async change(terms: client.Terms): Promise<void> {
    if (this.#watch && this.unmet) await this.act((run) => client.changeTerms(run, terms));
  }

  /** The goal's run, if it has done anything since this was last asked. */
  takeNews(): string | undefined {
    const state = this.#watch?.feed.state;
    const news = state && `${state.id} ${state.spent.steps}`;
    if (!news || news === this.#told) return undefined;
    this.#told = news;
    return state.id;
  }

  async leave(): Promise<void> {
    const watch = this.#watch;
    this.#watch = undefined;
    this.#isInterrupted = false;
    await watch?.leave();
  }

  #newest(): RunState | undefined {
    try {
      return client.goalAt(this.here)?.state;
    } catch {
      // A damaged run must not keep the person from talking, or from setting another. /runs says what is wrong.
      return undefined;
    }
  }

  async #attachIfAtWork(): Promise<boolean> {
    const run = client.goalAtWork(this.here);
    if (run === undefined) return false;
    await (this.#watch?.run === run ? this.#watch.look() : this.#follow(run, true));
    return true;
  }

  async #follow(run: string, past: boolean): Promise<void> {
    await this.leave();
    this.#watch = new GoalWatcher(run, this.show);
    await this.#watch.begin({ past });
  }
}
