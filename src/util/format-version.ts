import { UsageError } from "./errors.ts";

/** For whatever we store with a version. `found` is as it was read, before the rest is parsed. */
export function refuseNewer(source: string, format: string, found: unknown, known: number): void {
  if (typeof found !== "number" || found <= known) return;
  throw new UsageError(
    `${source} is in ${format} format ${found}, and this untildone reads up to ${known}. Upgrade untildone.`,
  );
}
