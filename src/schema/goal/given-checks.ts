import { oneLine } from "../../util/format.ts";
import { type Check, DEFAULT_CHECK_TIMEOUT } from "./goal.ts";
import type { CheckSpec } from "./spec.ts";

/** A check as given: a command, or (with `run: null`) the name of a function. */
export type GivenCheck = Omit<CheckSpec, "run"> & { run: string | null };

/** Gives each check a timeout, and a name that no other has. */
export function completeChecks(given: GivenCheck[], by: Check["by"], beside: Check[] = []): Check[] {
  const taken = new Set(beside.map(({ name }) => name));
  return given.map((check) => {
    // A hidden check is never named after its command, because the model sees names.
    const wanted = check.name ?? (check.hidden ? "hidden check" : oneLine(check.run ?? "check", 60));
    let name = wanted;
    for (let copy = 2; taken.has(name); copy++) name = `${wanted} (${copy})`;
    taken.add(name);
    return { ...check, name, timeout: check.timeout ?? DEFAULT_CHECK_TIMEOUT, by };
  });
}
