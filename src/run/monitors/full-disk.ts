import { statfsSync } from "node:fs";
import type { RunEvent } from "../../schema/events/event.ts";
import type { Journal } from "../../store/journal.ts";

const COMPLAINT = /ENOSPC|No space left on device/i;
/** A write that failed has given back what it took, so a full disk may show a little room. */
const NEARLY_FULL_BYTES = 32 * 1024 * 1024;

/** Aborts when a tool or check has met a full disk. The model cannot fix that, and might delete things to try. */
export function whenDiskFills(journal: Journal): AbortSignal {
  const full = new AbortController();
  journal.subscribe((event, { workspace }) => {
    if (COMPLAINT.test(failureIn(event)) && [workspace, journal.folder.path].some(isNearlyFull))
      full.abort(Object.assign(new Error("The disk is full."), { code: "ENOSPC" }));
  });
  return full.signal;
}

function failureIn(event: RunEvent): string {
  if (event.type === "tool.finished" && !event.ok) return event.text;
  return event.type === "verify.finished" ? event.results.map(({ digest }) => digest).join("\n") : "";
}

function isNearlyFull(path: string): boolean {
  try {
    const { bavail, bsize, files, ffree } = statfsSync(path);
    return bavail * bsize < NEARLY_FULL_BYTES || (files > 0 && ffree === 0);
  } catch {
    return false;
  }
}
