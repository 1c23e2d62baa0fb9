import { JournalReader, type Place } from "../../client/journal.ts";
import { type LocalRun, launch } from "../../client/launch.ts";
import { findRun } from "../../client/stored/catalog.ts";
import type { EventOf, RunEvent as Journaled } from "../../schema/events/event.ts";
import { UsageError } from "../../util/errors.ts";
import { workspaceAt } from "../../util/folders.ts";
import { publishIfAsked } from "../report/publish-if-asked.ts";
import type { StableEvent } from "../schemas/stable.ts";
import { type Read, readGoalOptions, readResumeOptions } from "./options.ts";
import type { GoalOptions, ResumeOptions, RunEvent, RunHandle, RunResult } from "./types.ts";

/** Pursues a goal in this process. */
export function runGoal(options: GoalOptions): RunHandle {
  const { cwd, supplied, ...terms } = readGoalOptions(options);
  const request = {
    kind: "goal",
    workspace: workspaceAt(cwd),
    ...withReviewDefault(terms, supplied),
  } as const;
  return handleOf(launch(request, supplied));
}

/** Goes on with a run, by default the workspace's newest. Give it its tools and function checks again. */
export function resumeRun(id?: string, options: ResumeOptions = {}): RunHandle {
  if (id !== undefined && typeof id !== "string")
    throw new UsageError("resumeRun takes an id first. For the newest run: resumeRun(undefined, options)");
  const { cwd, supplied, ...terms } = readResumeOptions(options);
  const run = findRun(workspaceAt(cwd), id, "goal").id;
  const { place, state } = new JournalReader(run).end();
  const request = { kind: "resume", ...withReviewDefault(terms, supplied, state.settings.review) } as const;
  return handleOf(launch(request, supplied, run), place);
}

/** A program's own tools may work on anything, of which a reviewer that reads files and runs commands sees nothing. */
function withReviewDefault<Terms extends Pick<Read, "settings">>(
  terms: Terms,
  { tools }: Read["supplied"],
  stored = false,
): Terms {
  const { review = stored } = terms.settings;
  return tools ? { ...terms, settings: { ...terms.settings, review } } : terms;
}

function handleOf(run: LocalRun, from?: Place): RunHandle {
  const result = run.result.then(async ({ id, ending, spent, latest, settings }): Promise<RunResult> => {
    if (!ending) throw new Error(`Run ${id} stopped without an ending.`);
    if (settings.pr) await publishIfAsked(id);
    const checks = (latest?.results ?? []).map(({ name, passed, summary }) => ({ name, passed, summary }));
    return { run: id, outcome: ending.outcome, reason: ending.reason, spent, checks };
  });
  // A program that reads only `events` gets the error there.
  result.catch(() => {});
  return {
    id: run.id,
    result,
    say: (text) => run.say(text),
    pause: () => run.pause(),
    events: {
      async *[Symbol.asyncIterator](): AsyncGenerator<RunEvent> {
        for await (const { event } of new JournalReader(run.id).follow(() => run.isLive, from))
          yield asPromised(event);
        await result;
      },
    },
  };
}

/** This compiles only while every stable type of event has all that was promised of it. */
function asPromised(event: Journaled): RunEvent {
  return event as EventOf<StableEvent["type"]> satisfies StableEvent;
}
