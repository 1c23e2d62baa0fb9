import { isAtWork } from "../../client/index.ts";
import { JournalReader } from "../../client/journal.ts";
import { statusOf } from "../../schema/status.ts";
import type { Patch } from "./patch.ts";
import { type Report, reportOf } from "./report.ts";
import { cleaned, cleanerFor, patchOf, storedOf } from "./stored.ts";
import { EMPTY_TALLY, tally } from "./tally.ts";

export interface Gathered {
  report: Report;
  patch(): Promise<Patch>;
}

/** Reads a run, in one pass over its journal. What comes out holds no secret and no hidden command. */
export async function gather(id: string): Promise<Gathered> {
  // Asked on both sides of the read, so that a run which starts or ends meanwhile is not taken for crashed.
  const wasLive = isAtWork(id);
  let tallied = EMPTY_TALLY;
  for (const { event } of new JournalReader(id).read()) tallied = tally(tallied, event);
  const { run } = tallied;
  const status = run.ending || wasLive || isAtWork(id) ? statusOf(run) : "crashed";

  const clean = await cleanerFor(tallied);
  const stored = await storedOf(tallied);
  return {
    report: cleaned(reportOf(tallied, status, stored), clean),
    patch: () => patchOf(run, [run.startTree, run.tree], stored.files ?? [], clean),
  };
}
