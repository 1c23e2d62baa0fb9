import { messageOf, UsageError } from "../../util/errors.ts";
import { refuseNewer as refuseNewerThan } from "../../util/format-version.ts";

/** Of all that a batch stores: its folder, a run's manifest on the state remote, and what Temporal is given. */
export const BATCH_VERSION = 1;

export function versioned(value: object): string {
  return `${JSON.stringify({ v: BATCH_VERSION, ...value })}\n`;
}

/** Reads what `versioned` wrote. `source` names it in an error. */
export function parseVersioned<T>(text: string, source: string): T {
  const damaged = (why: string): UsageError =>
    new UsageError(`${source} is damaged (${why}). To start the batch anew, add --fresh.`);
  let stored: { v?: unknown } | null;
  try {
    stored = JSON.parse(text);
  } catch (error) {
    throw damaged(messageOf(error));
  }
  const { v, ...value } = stored ?? {};
  if (typeof v !== "number") throw damaged("it has no version");
  refuseNewer(v, source);
  return value as T;
}

export function refuseNewer(version: number, source: string): void {
  refuseNewerThan(source, "batch", version, BATCH_VERSION);
}
