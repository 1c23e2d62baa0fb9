import type { RunState } from "../../schema/fold/state.ts";
import type { Journal } from "../../store/journal.ts";
import { shellWord } from "../../util/format.ts";
import { Paused } from "../../util/interruptions.ts";
import { branchOf, continuesBranch, DETACHED, watchBranch } from "../branch.ts";
import type { StoredRun } from "./stored-run.ts";

const SWITCHES = /git\b.*\b(checkout|switch|rebase|bisect|branch|init|symbolic-ref)\b|gh pr checkout/;
/** The tool that runs commands, in our loop and in other agents. */
const SHELLS = /^(bash|shell|execute)$/i;

/** The workspace is on another branch than the run's, and so holds another's files. */
export class BranchLeft extends Paused {
  constructor({ id, branch }: RunState, now: string) {
    const name = (ref: string | null): string => (ref === DETACHED ? "a detached HEAD" : `the branch ${ref}`);
    const back = branch === DETACHED ? "git checkout -" : `git switch ${shellWord(branch ?? "")}`;
    super(
      `Run ${id} works on ${name(branch)}, but the workspace is now on ${name(now)}. First go back: ${back}`,
    );
  }
}

/** Runs whose model has run git since we last looked at the branch. A switch is then taken for its doing. */
const ranGit = new WeakSet<Journal>();

/** Pauses a goal when the user switches branch under it, until the function that it returns is called. */
export function keepToBranch(journal: Journal, pause: (reason: string) => void): () => void {
  if (!journal.state.goal) return () => {};
  const look = (): void => {
    holdBranch({ journal }).catch((error) => error instanceof BranchLeft && pause(error.message));
  };
  // A resume decides with its first snapshot whether to follow the user to another branch.
  let isSettled = false;
  const stopListening = journal.subscribe((event, state) => {
    isSettled ||= event.type === "snapshot.taken";
    if (event.type === "tool.started" && isRunning(state, SWITCHES)) ranGit.add(journal);
    if (isSettled && (event.type === "reply.received" || event.type === "tool.finished")) look();
  });
  const stopWatching = watchBranch(journal.state.workspace, look);
  return () => {
    stopListening();
    stopWatching();
  };
}

/** Throws `BranchLeft` unless the workspace is on the run's branch. Whatever reads or writes its files asks first. */
export async function holdBranch({ journal }: Pick<StoredRun, "journal">): Promise<void> {
  const now = await branchOf(journal.state.workspace);
  const { state } = journal;
  const isModels = isRunning(state, SWITCHES) ? ranGit.has(journal) : ranGit.delete(journal);
  if (now === undefined || now === state.branch) return;
  if (state.branch !== null && !isModels && !state.attempt) throw new BranchLeft(state, now);
  journal.record({ type: "branch.adopted", branch: now });
}

/** Before a resume or a restore: follows the user to a branch to which they have taken the run's files. */
export async function followBranch({ journal, snapshots }: StoredRun): Promise<void> {
  const { workspace, branch, tree } = journal.state;
  const now = await branchOf(workspace);
  if (branch === null || now === undefined || now === branch) return;
  if (!(await continuesBranch(workspace, branch)) && (await snapshots.take()) !== tree)
    throw new BranchLeft(journal.state, now);
  journal.record({ type: "branch.adopted", branch: now });
}

/** Whether the worker is running a command that matches. */
export function isRunning({ threads }: RunState, command: RegExp): boolean {
  return Object.values(threads).some(({ open }) =>
    open.some(
      ({ name, output, arguments: given }) =>
        SHELLS.test(name) && output !== undefined && command.test(given),
    ),
  );
}
