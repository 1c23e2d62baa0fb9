import { UsageError } from "../config/errors.ts";
import { someOf } from "../config/format.ts";
import type { EventOf } from "../events/event.ts";
import { readJournal } from "../store/journal-reader.ts";
import { RunFolder } from "../store/run-folder.ts";
import { isInside } from "../workspace/paths.ts";

export interface Listed {
  folder: RunFolder;
  start: EventOf<"run.started">;
}

/** Every run on this machine whose start can be read, newest first. */
export function allRuns(): Listed[] {
  return RunFolder.all()
    .flatMap((folder) => {
      const start = startOf(folder);
      return start ? [{ folder, start }] : [];
    })
    .sort((a, b) => b.start.time.localeCompare(a.start.time));
}

/** The runs of the workspace that `folder` is, or else of the nearest one that holds it. */
export function runsAt(folder: string): Listed[] {
  const around = allRuns().filter(({ start }) => isInside(start.workspace, folder));
  const deepest = Math.max(...around.map(({ start }) => start.workspace.length));
  return around.filter(({ start }) => start.workspace.length === deepest);
}

/** The run with this id or prefix; without one, the newest here, of the preferred kind if there is any. */
export function findRun(here: string, prefix?: string, prefer?: Listed["start"]["kind"]): RunFolder {
  if (prefix === undefined) {
    const runs = runsAt(here);
    const newest = runs.find(({ start }) => start.kind === prefer) ?? runs[0];
    if (newest) return newest.folder;
    throw new UsageError(`There is no run in ${here}. Start one with: untildone run "make all tests pass"`);
  }
  const matches = RunFolder.all().filter(({ id }) => id.startsWith(prefix));
  const [match, other] = matches;
  if (match && !other) return match;
  throw new UsageError(
    match
      ? `"${prefix}" could be ${someOf(matches.map(({ id }) => id))}. Type more of the id.`
      : `There is no run "${prefix}". See them all with: untildone list --all`,
  );
}

function startOf(folder: RunFolder): Listed["start"] | undefined {
  try {
    const [first] = readJournal(folder.journal);
    return first?.event.type === "run.started" ? first.event : undefined;
  } catch {
    // One damaged run must not hide the others. Asked for by id, it says what is wrong.
    return undefined;
  }
}
