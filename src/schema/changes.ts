export interface Change {
  path: string;
  status: "added" | "modified" | "deleted";
}

export interface ChangedFile extends Change {
  added: number;
  removed: number;
}

/** Names of tests, by what became of them. Those that passed all along are in none. */
export interface TestChanges {
  fixed: string[];
  broken: string[];
  /** They ran before, and have vanished or are now skipped. */
  missing: string[];
  failing: string[];
  /** They pass, and were not reported at the start: new ones, or those of a file that did not load. */
  added: string[];
}
