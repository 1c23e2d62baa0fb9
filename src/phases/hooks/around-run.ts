import { tell } from "../../agent/tell.ts";
import { paragraphs } from "../../agent/template.ts";
import type { Answer } from "../../extensions/hooks/hook.ts";
import type { Outcome } from "../../schema/events/lifecycle.ts";
import { warnAtStart, warnOf } from "../../store/warn.ts";
import { messageOf } from "../../util/errors.ts";
import { someOf } from "../../util/format.ts";
import { restoreTree, takeSnapshot } from "../../workspace/tracking/files.ts";
import type { RunContext } from "../context.ts";
import { noteOf } from "./around-calls.ts";

const NEVER = new AbortController().signal;

/** Reads the hooks, and in a run's first process runs those for its start. */
export async function startHooks(run: RunContext): Promise<void> {
  const { hooks, journal, pausing } = run;
  await hooks.load(warnAtStart(journal));
  // On a resume, what a hook changed would be taken for the user's own work, protected files included.
  if (journal.state.after !== null) return;
  const occasion = { event: "SessionStart", names: ["startup"], fields: { source: "startup" } } as const;
  passOn(run, await hooks.fire(occasion, pausing));
}

/** A hook can call off a compaction that the user asked for, but not one that the context needs. */
export async function mayCompact(run: RunContext): Promise<boolean> {
  const { hooks, journal, working } = run;
  const trigger = journal.state.compaction === "begun" ? "manual" : "auto";
  const fields = { trigger, custom_instructions: "" };
  const { objection, context } = await hooks.fire({ event: "PreCompact", names: [trigger], fields }, working);
  if (objection && trigger === "manual") {
    warnOf(journal)(`A hook blocked the compaction: ${objection}`);
    return false;
  }
  passOn(run, { objection, context });
  return true;
}

/** No hook changes an outcome. `done` is a claim about the files as they were proven, so those are put back. */
export async function endHooks(run: RunContext, reason: Outcome): Promise<void> {
  const { hooks, journal, snapshots } = run;
  if (!hooks.has("SessionEnd")) return;
  const warn = warnOf(journal);
  const proven = reason === "done" ? await takeSnapshot(run, "verify") : undefined;
  await hooks.fire({ event: "SessionEnd", names: [reason], fields: { reason } }, NEVER).then(
    ({ objection }) => objection && warn(`A SessionEnd hook says: ${objection}`),
    (error) => warn(`The SessionEnd hooks could not run: ${messageOf(error)}`),
  );
  const changes = proven ? await snapshots.changes(proven, await snapshots.take()) : [];
  if (!proven || changes.length === 0) return;
  const kept = await restoreTree(run, proven, "untildone");
  warn(
    `Files changed after the proof, while the SessionEnd hooks ran, and were put back: ${someOf(changes.map(({ path }) => path))}. A Stop hook runs before the proof, and may change files. To have the changes anyway: untildone restore ${journal.state.id} --to ${kept.slice(0, 10)}`,
  );
}

function passOn({ journal }: RunContext, { objection, context }: Answer): void {
  const text = paragraphs(noteOf(objection), noteOf(context));
  if (text) tell(journal, text);
}
