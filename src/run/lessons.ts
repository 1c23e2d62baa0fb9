import type { Outcome } from "../schema/events/lifecycle.ts";
import type { Recorder, RunState } from "../schema/fold/state.ts";
import { warnOf } from "../store/warn.ts";
import { messageOf } from "../util/errors.ts";
import { oneLine } from "../util/format.ts";

const MAX_ATTEMPTS = 2;

/** Adds what a goal's run has learned to the project's memory. It asks no model, and cannot change the outcome. */
export async function saveLessons(recorder: Recorder, outcome: Outcome): Promise<void> {
  const { state } = recorder;
  const offered = lessonsOf(state, outcome);
  if (outcome === "done" && state.wasRefused && state.lessons.length > 0 && state.settings.memory !== false)
    warnOf(recorder)("The model's lessons were not saved, because one of its calls was refused.");
  if (offered.length === 0) return;
  const { learn } = await import("../extensions/memory/keep.ts");
  try {
    recorder.record({ type: "lessons.saved", lessons: await learn(state, state.id, offered) });
  } catch (error) {
    warnOf(recorder)(`The run's lessons were not saved: ${messageOf(error)}`);
  }
}

/** Only success bears out what the model says. Of a run that failed we keep only what we saw ourselves. */
function lessonsOf(state: RunState, outcome: Outcome): string[] {
  const { goal, progress, settings } = state;
  if (!goal || settings.memory === false) return [];
  // What a model was stopped from doing, it must not be able to leave for a run with looser terms.
  if (state.wasRefused || settings.mode === "read-only") return [];
  if (outcome === "done") {
    const setup = goal.setup && !state.inPlace ? [`A fresh copy is set up with: ${goal.setup}`] : [];
    return [...setup, ...state.lessons];
  }
  // A run that is blocked may have been on the right road.
  if (outcome !== "stalled" && outcome !== "exhausted") return [];
  return progress.deadEnds
    .slice(-MAX_ATTEMPTS)
    .map(
      (deadEnd) =>
        `This did not achieve "${oneLine(goal.objective, 50)}": ${deadEnd.replace(/^Round \d+ /, "")}`,
    );
}
