import type { Journal } from "../../store/journal.ts";

const SHORTEST_MS = 1000;
const LONGEST_MS = 30_000;
/** Of the time budget: about the most that one kill can give back. */
const SHARE = 1 / 1000;

/** Records the time spent while nothing else is being recorded, until the returned function is called. */
export function startHeartbeat(journal: Journal): () => void {
  const budgetMs = (journal.state.budget.time ?? Number.POSITIVE_INFINITY) * 1000;
  const everyMs = Math.min(LONGEST_MS, Math.max(SHORTEST_MS, budgetMs * SHARE));
  const timer = setInterval(() => {
    if (Date.now() - Date.parse(journal.state.time) > everyMs / 2) recordTime(journal);
  }, everyMs);
  return () => clearInterval(timer);
}

export function recordTime(journal: Journal): void {
  try {
    journal.record({ type: "run.ticked" });
  } catch {
    // The next event that matters meets the same fault, and ends the run.
  }
}
