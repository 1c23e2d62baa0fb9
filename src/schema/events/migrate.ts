type Stored = Record<string, unknown>;

/**
 * By type of event: the fields that version 2 has and version 1 lacks. Version 1 kept some facts only in the
 * wording of its messages, and this is the one place that reads that wording.
 */
const ADDED_IN_2: Record<string, (event: Stored) => Stored> = {};

/** A journal's line in today's format. One journal may hold both, since a resume appends to what is there. */
export function migrateEvent(stored: Stored): Stored {
  return stored.v === 1 ? { ...stored, ...ADDED_IN_2[String(stored.type)]?.(stored), v: 2 } : stored;
}
