import type { Journal } from "../../store/journal.ts";
import type { Snapshots } from "../snapshots.ts";
import type { ChangeTracker } from "./tracker.ts";

/** A run's record and files: enough to look at it, or to restore it. */
export interface StoredRun {
  journal: Journal;
  snapshots: Snapshots;
}

/** A run that holds the workspace, and records who changes it. */
export interface TrackedRun extends StoredRun {
  tracker: ChangeTracker;
}
