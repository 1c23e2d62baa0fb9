import { lstatSync, realpathSync, statSync } from "node:fs";
import { dirname, sep } from "node:path";
import * as z from "zod";
import { foldersDown } from "../place.ts";
import { readRecord, writeRecord } from "./records.ts";

/** A time in which a run's model could write in a workspace. */
const Period = z.object({ run: z.string(), from: z.number(), to: z.number() });
type Period = z.infer<typeof Period>;

const KEPT = 1000;
/** A live run keeps moving its period's end ahead, so after a kill the period ends by itself. */
const AHEAD_MS = 35_000;
const RENEW_MS = 15_000;

/** Notes that a run is at work until the returned function is called. The caller holds the workspace's lock. */
export function markActive({ id, workspace }: { id: string; workspace: string }): () => void {
  const from = Date.now();
  const earlier = periodsIn(workspace)
    .slice(1 - KEPT)
    .map((period) => ({ ...period, to: Math.min(period.to, from) }));
  const endIn = (ms: number): void =>
    writeRecord("shifts", workspace, [...earlier, { run: id, from, to: Date.now() + ms }]);
  const tryEndIn = (ms: number): void => {
    try {
      endIn(ms);
    } catch {
      // On a full disk the run pauses, and its period ends as after a kill.
    }
  };
  endIn(AHEAD_MS);
  const renewal = setInterval(tryEndIn, RENEW_MS, AHEAD_MS).unref();
  return () => {
    clearInterval(renewal);
    tryEndIn(0);
  };
}

/** The run that was at work when this file, or the link to it, last changed. No command can set that time back. */
export function runThatChanged(path: string): string | undefined {
  const real = realpathSync(path);
  const times = [statSync(real).ctimeMs, lstatSync(path).ctimeMs].map(Math.floor);
  return foldersDown(sep, dirname(real))
    .flatMap(periodsIn)
    .findLast((period) => times.some((time) => period.from < time && time <= period.to))?.run;
}

function periodsIn(workspace: string): Period[] {
  return readRecord("shifts", workspace, z.array(Period)) ?? [];
}
