import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { DEFAULT_PROGRESS_FILE, runOfProgressFile } from "../../run/monitors/progress-file.ts";
import { observe } from "../../run/status.ts";
import { type Observed, statusOf } from "../../schema/status.ts";
import { loadEndedRun } from "../../store/checkpoint.ts";
import { firstLine } from "../../store/journal-reader.ts";
import { RunFolder } from "../../store/run-folder.ts";
import { messageOf, UsageError } from "../../util/errors.ts";
import { someOf } from "../../util/format.ts";
import { folderIsGone } from "../../workspace/moved.ts";
import { isInside } from "../../workspace/paths.ts";

/** Read loosely, so that a run in a newer format is found, and then refused by name. */
const Start = z.object({
  time: z.string(),
  kind: z.string(),
  workspace: z.string(),
  worktree: z.object({ origin: z.string() }).optional(),
});

export interface Listed {
  folder: RunFolder;
  start: z.infer<typeof Start>;
}

/**
 * The runs at `here`, or without it all on this machine, newest first; and why any could not be read.
 * The state of one that has ended has only what a list shows.
 */
export function list(here?: string): { runs: Observed[]; unreadable: string[] } {
  const runs: Observed[] = [];
  const unreadable: string[] = [];
  const folders = here === undefined ? RunFolder.all() : runsAt(here).map(({ folder }) => folder);
  for (const folder of folders) {
    try {
      const ended = loadEndedRun(folder);
      runs.push(ended ? { state: ended, status: statusOf(ended) } : observe(folder));
    } catch (error) {
      unreadable.push(messageOf(error));
    }
  }
  const begun = runs.filter(({ state }) => state.seq > 0);
  return { runs: begun.sort((a, b) => b.state.started.localeCompare(a.state.started)), unreadable };
}

/** Every run on this machine whose start can be read, newest first. */
function allRuns(): Listed[] {
  return RunFolder.all()
    .flatMap((folder) => {
      const start = startOf(folder);
      return start ? [{ folder, start }] : [];
    })
    .sort((a, b) => b.start.time.localeCompare(a.start.time));
}

/** The runs of the workspace that `folder` is, or else of the nearest one that holds it. */
export function runsAt(folder: string): Listed[] {
  // A run in a worktree is also found from where it was started.
  const homeOf = ({ start: { workspace, worktree } }: Listed): string =>
    worktree && !isInside(workspace, folder) ? worktree.origin : workspace;
  const around = allRuns().filter((run) => isInside(homeOf(run), folder));
  const deepest = Math.max(...around.map((run) => homeOf(run).length));
  return around.filter((run) => homeOf(run).length === deepest);
}

/** The run with this id or prefix; without one, the newest here, of the preferred kind if there is any. */
export function findRun(here: string, prefix?: string, prefer?: "goal" | "conversation"): RunFolder {
  if (prefix === undefined) {
    const runs = runsAt(here);
    const newest = runs.find(({ start }) => start.kind === prefer) ?? runs[0];
    if (newest) return newest.folder;
    refuseIfMovedHere(here);
    const damaged = RunFolder.all().find((folder) => firstLine(folder.journal) && !startOf(folder));
    if (damaged) {
      throw new UsageError(
        `There is no run in ${here}, unless it is ${damaged.id}: the first line of ${damaged.journal} is damaged.`,
      );
    }
    throw new UsageError(`There is no run in ${here}. Start one with: untildone run "make all tests pass"`);
  }
  const matches = RunFolder.all().filter(({ id, journal }) => id.startsWith(prefix) && firstLine(journal));
  const [match, other] = matches;
  if (match && !other) return match;
  throw new UsageError(
    match
      ? `"${prefix}" could be ${someOf(matches.map(({ id }) => id))}. Type more of the id.`
      : `There is no run "${prefix}". See them all with: untildone list --all`,
  );
}

/** The run to resume. One that was cleared is taken up again only by name. */
export function findResumable(here: string, prefix?: string): string {
  const folder = findRun(here, prefix, "goal");
  refuseIfMovedHere(here, folder.id);
  if (prefix === undefined && observe(folder).state.isCleared) throw wasCleared(folder.id);
  return folder.id;
}

/** The conversation with this id or prefix; without one, the newest here. */
export function findConversation(here: string, prefix?: string): string {
  if (prefix === undefined && !runsAt(here).some(({ start }) => start.kind === "conversation"))
    throw new UsageError(`There is no conversation in ${here} yet. Leave out --continue to start one.`);
  const folder = findRun(here, prefix, "conversation");
  if (observe(folder).state.kind === "conversation") return folder.id;
  throw new UsageError(
    `Run ${folder.id} pursues a goal, and is no conversation. Go on with: untildone resume ${folder.id}`,
  );
}

export function wasCleared(run: string): UsageError {
  return new UsageError(`The goal of run ${run} was cleared. To take it up again: untildone resume ${run}`);
}

/** Throws if `here` is the workspace of this run, or of any, under another path. Its progress file tells. */
function refuseIfMovedHere(here: string, id?: string): void {
  const run = runOfProgressFile(join(here, DEFAULT_PROGRESS_FILE));
  const start = run && run === (id ?? run) ? startOf(new RunFolder(run)) : undefined;
  if (run && start && !start.worktree && !existsSync(start.workspace))
    throw new UsageError(folderIsGone(run, start.workspace, here));
}

function startOf(folder: RunFolder): Listed["start"] | undefined {
  try {
    return Start.parse(JSON.parse(firstLine(folder.journal) ?? ""));
  } catch {
    // One damaged run must not hide the others. Asked for by id, it says what is wrong.
    return undefined;
  }
}
