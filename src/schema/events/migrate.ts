type Stored = Record<string, unknown>;

/**
 * By type of event: the fields that version 2 has and version 1 lacks. Version 1 kept some facts only in the
 * wording of its messages, and this is the one place that reads that wording.
 */
const ADDED_IN_2: Record<string, (event: Stored) => Stored | false> = {
  "message.added": ({ from, text }) =>
    from === "untildone" &&
    (begins(text, "You have no steps left. Call no more tools")
      ? { kind: "last-step" }
      : begins(text, "The work is not done while a hook of the user's objects") && {
          kind: "hook-objection",
        }),
  "tool.finished": ({ ok, text }) =>
    ok
      ? begins(text, "File created") && { creates: true }
      : begins(text, "The run was interrupted", "The call was interrupted") && { interrupted: true },
  "approval.requested": ({ subject }) => begins(subject, "edit ", "write ") && { diff: true },
  "tool.refused": ({ remedy }) =>
    begins(remedy, "untildone approve ") && { question: String(remedy).split(" ")[2] },
  "verify.finished": ({ attempt, judgement }) => ({
    attempt: undefined,
    dead_end: attempt,
    judgement: { ...(judgement as Stored), stall: (judgement as Stored | undefined)?.doubt },
  }),
  "proof.finished": ({ receipt }) => receipt !== undefined && { predates_review: true },
  "run.ended": ({ outcome, reason, next }) => {
    const flags = /^untildone resume \w+ (--.*)/.exec(String(next))?.[1];
    if (flags) return { resume_flags: flags };
    return outcome === "paused" && begins(reason, "Paused for a moment, to go on") && { handover: true };
  },
};

/** A journal's line in today's format. One journal may hold both, since a resume appends to what is there. */
export function migrateEvent(stored: Stored): Stored {
  return stored.v === 1 ? { ...stored, ...ADDED_IN_2[String(stored.type)]?.(stored), v: 2 } : stored;
}

function begins(text: unknown, ...openings: string[]): boolean {
  return openings.some((opening) => String(text).startsWith(opening));
}
