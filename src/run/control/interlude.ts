/** Why a run is paused between two processes, the second of which has new terms or an edited goal. */
export const INTERLUDE = "Paused for a moment, to go on in the background with your changes.";

/** Whether an ending is only such a pause, of which nobody needs to be told. */
export function isInterlude({ outcome, reason }: { outcome: string; reason: string }): boolean {
  return outcome === "paused" && reason.startsWith(INTERLUDE);
}
