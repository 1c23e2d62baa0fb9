import { JournalReader } from "../../client/journal.ts";

/** A shorter journal is read in a moment. */
const LONG_BYTES = 4 * 2 ** 20;

/** Once a long run has ended, works out what the page will show of it, so that nobody waits for that in the morning. */
export async function prepareView(run: string): Promise<void> {
  try {
    if (new JournalReader(run).bytes > LONG_BYTES) (await import("../replay/views.ts")).saveView(run);
  } catch {
    // The run is gone, or the disk is full. The first look is only slower.
  }
}
