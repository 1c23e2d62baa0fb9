import { lstatSync } from "node:fs";
import { join } from "node:path";
import type { Shell } from "../../process/shell.ts";
import { MAIN_THREAD } from "../../schema/events/conversation.ts";
import type { Journal } from "../../store/journal.ts";
import { unlessMissing } from "../../util/errors.ts";

/** File times come from a coarser clock than ours, and on some file systems in whole seconds. */
const MARGIN_MS = { fine: 25, coarse: 2000 };

/** Looking for jobs takes milliseconds, so a quick step is spared it, and a slow one pays while it waits. */
const SHORTEST_MS = 50;

const MODEL_PHASES = ["plan", "act", "compact"];

/** The spells since the files were last settled in which nothing of ours ran. What changed in one of them, the user changed. */
export class Quiet {
  #spells: { from: number; to: number }[] = [];
  #since: number | undefined;
  #timer: NodeJS.Timeout | undefined;
  #wasBusy = false;
  /** The newest snapshot from before the first spell. Undefined if there has been none. */
  treeBefore: string | null | undefined;

  constructor(private readonly run: { journal: Journal; shell: Shell; workspace: string }) {
    run.journal.subscribe((event) => {
      if (
        event.type === "agent.stopped" ||
        (event.type === "request.started" && event.thread === MAIN_THREAD)
      ) {
        this.#timer ??= setTimeout(() => this.#begin(), SHORTEST_MS).unref();
      } else if (
        event.type === "tool.started" ||
        event.type === "hook.started" ||
        event.type === "agent.started" ||
        (event.type === "phase.started" && !MODEL_PHASES.includes(event.phase))
      ) {
        this.#end();
      }
    });
  }

  /** Which of these changed paths are the user's. Starts the record anew. */
  takeUsers(paths: readonly string[]): string[] {
    this.#end();
    const theirs = this.#spells.length === 0 ? [] : paths.filter((path) => this.#isUsers(path));
    this.#spells = [];
    this.treeBefore = undefined;
    this.#wasBusy = this.run.shell.isBusy;
    return theirs;
  }

  #isUsers(path: string): boolean {
    // Unlike the time of modification, the time of change cannot be set by a command.
    const at = unlessMissing(() => lstatSync(join(this.run.workspace, path)))?.ctimeMs;
    // A file that is gone has no time, so it is the user's only if nothing of ours could have removed it.
    if (at === undefined) return !this.#wasBusy && this.run.journal.state.touched === false;
    const margin = at % 1000 === 0 ? MARGIN_MS.coarse : MARGIN_MS.fine;
    return this.#spells.some(({ from, to }) => at > from + margin && at < to - margin);
  }

  #begin(): void {
    this.#timer = undefined;
    if (this.run.shell.isBusy) return;
    this.#since ??= Date.now();
    this.treeBefore ??= this.run.journal.state.tree;
  }

  #end(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#since !== undefined) this.#spells.push({ from: this.#since, to: Date.now() });
    this.#since = undefined;
  }
}
