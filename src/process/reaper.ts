import type { Writable } from "node:stream";
import { execa } from "execa";

const SWEEP_MS = 1000;

// Each line lists the live groups. The pipe ends when we do, even by SIGKILL, and the last list is killed.
const SCRIPT = `
while read -r line; do groups=$line; done
for group in $groups; do kill -s KILL -- "-$group"; done 2>/dev/null
`;

/** Makes sure that the process groups of a run end with it, however it ends. */
export class Reaper {
  readonly #groups = new Set<number>();
  readonly #lifeline: Writable;
  readonly #done: Promise<unknown>;
  // An empty group's id can be given to a stranger, so it must leave the list soon.
  readonly #timer = setInterval(() => this.sweep(), SWEEP_MS).unref();

  constructor() {
    const reaper = execa("/bin/sh", ["-c", SCRIPT], {
      cwd: "/",
      detached: true,
      stdio: ["pipe", "ignore", "ignore"],
      reject: false,
    });
    this.#lifeline = reaper.stdin;
    this.#done = reaper;
  }

  adopt(group: number): void {
    this.#groups.add(group);
    this.#tell();
  }

  /** Forgets the groups that have no process left. */
  sweep(): void {
    const empty = [...this.#groups].filter((group) => !signalGroup(group, 0));
    for (const group of empty) this.#groups.delete(group);
    if (empty.length > 0) this.#tell();
  }

  async close(): Promise<void> {
    clearInterval(this.#timer);
    this.sweep();
    this.#lifeline.end();
    await this.#done;
  }

  #tell(): void {
    if (this.#lifeline.writable) this.#lifeline.write(`${[...this.#groups].join(" ")}\n`);
  }
}

/** Whether the group was there to be signalled. */
export function signalGroup(group: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-group, signal);
  } catch {
    return false;
  }
}
