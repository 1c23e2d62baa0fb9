import type { Journal } from "../../store/journal.ts";
import type { Snapshots } from "../snapshots.ts";

/** A run's record and files: enough to look at it, or to restore it. */
export interface StoredRun {
  journal: Journal;
  snapshots: Snapshots;
}
