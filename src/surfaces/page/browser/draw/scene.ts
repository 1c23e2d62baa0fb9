import type { Membership } from "../../../../fleet/view.ts";
import type { Patch } from "../../../report/patch.ts";
import type { Report, Stored } from "../../../report/report.ts";
import type { TranscriptEntry } from "../../../view/transcript.ts";
import type { View } from "../../../view/view.ts";

/** With no value and no problem, it is on its way. */
interface Answer<Value> {
  value: Value | undefined;
  problem: string;
}

/** All that the screen of a run is drawn from. */
export interface Scene {
  view: View;
  report: Report;
  /** The part of the report that the server reads from disk. */
  stored: Answer<Stored>;
  /** An older part of the transcript, shown in place of the newest. */
  earlier: TranscriptEntry[] | undefined;
  problem: { action: string; text: string } | undefined;
  /** The actions that have yet to be answered. */
  busy: ReadonlySet<string>;
  /** By id: the folds that have been opened or closed. A closed one is drawn empty. */
  folds: ReadonlyMap<string, boolean>;
  membership: Membership | undefined;
  /** Of a round, or of the whole run. It is fetched when it is first wanted. */
  patch(round?: number, attempt?: number): Answer<Patch>;
}
