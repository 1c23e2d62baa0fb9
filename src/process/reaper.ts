import { lstatSync, mkdtempSync, readdirSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { unlessMissing } from "../util/errors.ts";
import type { Purpose } from "./command.ts";
import { anyMarked, endProcesses, type Group, Lifeline, signalGroup } from "./lifeline.ts";

const SWEEP_MS = 1000;

/** One command's process, and all that it starts. */
export interface ProcessTree {
  /** For the command's environment. */
  mark: Record<string, string>;
  attach(leader: number, exit: Promise<unknown>): void;
  stop(): Promise<void>;
}

/** Makes sure that a run's processes and its temporary folder go with it, however it ends. */
export class Reaper {
  readonly folder: string;
  readonly #groups = new Map<Group, Purpose>();
  readonly #timer = setInterval(() => this.#sweep(), SWEEP_MS).unref();
  /** Tells this process's commands from those of the process that resumes the run. */
  readonly #life: string;
  #lifeline: Lifeline;
  #commands = 0;
  #closed = false;

  constructor(private readonly run: string) {
    this.folder = realpathSync(mkdtempSync(join(tempRoot(), folderPrefix(run))));
    this.#life = this.folder.slice(-6);
    this.#lifeline = this.#watch();
  }

  track(purpose: Purpose): ProcessTree {
    const value = `${this.#life}_${purpose}_${++this.#commands}_`;
    let group: Group | undefined;
    return {
      mark: { [markName(this.run)]: value },
      attach: (id, exit) => {
        const attached = { id, leaderExited: false };
        group = attached;
        this.#groups.set(attached, purpose);
        this.#lifeline.tell(this.#groups.keys());
        void exit.then(() => {
          attached.leaderExited = true;
          this.#sweep();
        });
      },
      stop: async () => {
        const groups = group && this.#groups.has(group) ? [group] : [];
        await endProcesses({ mark: `${markName(this.run)}=${value}` }, groups);
        // A machine that is out of processes could not start the script.
        if (group && !group.leaderExited) signalGroup(group, "SIGKILL");
        if (group) this.#groups.delete(group);
        this.#lifeline.tell(this.#groups.keys());
      },
    };
  }

  /** Of commands with this purpose, or with any. */
  anyRunning(purpose?: Purpose): boolean {
    this.#sweep();
    return (
      [...this.#groups.values()].some((own) => own === (purpose ?? own)) ||
      anyMarked(`${markName(this.run)}=${this.#life}_${purpose ? `${purpose}_` : ""}`)
    );
  }

  /** Ends every process that commands with this purpose started. */
  async end(purpose: Purpose, graceSeconds?: number): Promise<void> {
    if (!this.anyRunning(purpose)) return;
    const groups = [...this.#groups].flatMap(([group, own]) => (own === purpose ? group : []));
    await endProcesses({ mark: `${markName(this.run)}=${this.#life}_${purpose}_`, graceSeconds }, groups);
    for (const group of groups) this.#groups.delete(group);
    this.#lifeline.tell(this.#groups.keys());
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearInterval(this.#timer);
    this.#sweep();
    await this.#lifeline.cut();
  }

  #watch(): Lifeline {
    const lifeline = new Lifeline({ mark: `${markName(this.run)}=${this.#life}_`, folder: this.folder });
    lifeline.tell(this.#groups.keys());
    void lifeline.ended.then((signal) => {
      if (signal && !this.#closed) this.#lifeline = this.#watch();
    });
    return lifeline;
  }

  /** An empty group's id can be given to a stranger, so it must leave the list soon. */
  #sweep(): void {
    if (this.#groups.size === 0) return;
    for (const group of this.#groups.keys())
      if (group.leaderExited && !signalGroup(group, 0)) this.#groups.delete(group);
    this.#lifeline.tell(this.#groups.keys());
  }
}

/** Clears up after an earlier process of the run, whose reaper may have been killed along with it. */
export async function reapEarlier(run: string): Promise<void> {
  const folders = (unlessMissing(() => readdirSync(tempRoot())) ?? [])
    .filter((name) => name.startsWith(folderPrefix(run)))
    .map((name) => join(tempRoot(), name))
    .filter((path) => lstatSync(path, { throwIfNoEntry: false })?.uid === process.getuid?.());
  for (const folder of folders.length > 0 ? folders : [undefined])
    await endProcesses({ mark: `${markName(run)}=`, folder });
}

/** A Unix socket's path holds 104 bytes on macOS, and the TMPDIR that it gives each user would take half of them. */
function tempRoot(): string {
  return process.platform === "darwin" && /^(\/private)?\/var\/folders\//.test(tmpdir()) ? "/tmp" : tmpdir();
}

/** The id is in the name, so that a run inside a run keeps both marks. */
function markName(run: string): string {
  return `UNTILDONE_MARK_${run}`;
}

function folderPrefix(run: string): string {
  return `untildone-${run}-`;
}
