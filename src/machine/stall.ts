import type { RunState } from "../events/fold/state.ts";

const MAX_IDLE_ROUNDS = 4;

/** How many rounds in a row have changed no file, counting one that ended on `tree`. */
export function idleAfter({ latest, idle }: RunState, tree: string): number {
  return tree === latest?.tree ? idle + 1 : 0;
}

export function isStalled({ idle }: RunState): boolean {
  return idle >= MAX_IDLE_ROUNDS;
}
