import type { RunEvent } from "../events/event.ts";
import { type CheckResult, type Verdict, verdictOf } from "../events/verification.ts";
import { type GoalState, ownDrafts } from "./goal.ts";
import type { LifecycleState } from "./lifecycle.ts";
import type { ProgressState } from "./progress.ts";
import type { PursuitState } from "./pursuit.ts";
import type { SnapshotState } from "./snapshots.ts";
import type { TestChangesState } from "./test-changes.ts";

type Renewal = { files: string[]; all: boolean };

export interface VerificationState {
  /** The stored survey of how the workspace was at the start. */
  survey: string | null;
  /** Why the proof must be made in place, if it must. */
  inPlace: string | null;
  /** The stored results of the baseline, while it is not yet known whether a copy can serve. */
  copyTrial: string | null;
  /** Files that the checks themselves wrote at the start. */
  byproducts: string[];
  /** The starting tree, with the user's later changes and the drafted files: how protected files must be. */
  reference: string | null;
  /** Files that the user changed, and the event at which we learned it. */
  usersFiles: Record<string, number>;
  /** Set while a new baseline is due. Tests of these files, or of any if `all`, may be gone from it. */
  renewal: Renewal | null;
  baseline: Verdict | null;
  /** The goal has been edited since the baseline. */
  isEdited: boolean;
  latest: Verdict | null;
  /** The newest per-test record. After a rollback it is newer than `latest`. */
  ledger: string | null;
  /** Whether a tool that can change something has run since the checks did. */
  touched: boolean;
  proof: { receipt: string | undefined; caveats: string[] } | null;
  flaky: string[];
}

export const NO_VERIFICATION: VerificationState = {
  survey: null,
  inPlace: null,
  copyTrial: null,
  byproducts: [],
  reference: null,
  usersFiles: {},
  renewal: { files: [], all: false },
  baseline: null,
  isEdited: false,
  latest: null,
  ledger: null,
  touched: false,
  proof: null,
  flaky: [],
};

const CHANGES_NOTHING = new Set(["read_file", "glob", "grep", "task", "update_plan", "report_blocked"]);
const MAX_FLAKY = 50;

export function foldVerification(
  state: VerificationState &
    LifecycleState &
    GoalState &
    ProgressState &
    PursuitState &
    SnapshotState &
    TestChangesState,
  event: RunEvent,
): Partial<VerificationState> | undefined {
  const renew = (files: string[] = [], all = false): Partial<VerificationState> => ({
    renewal: joinRenewals(state.renewal, { files, all }),
    proof: null,
  });

  switch (event.type) {
    case "run.resumed": {
      // Between rounds the last results may be days old. Within one, its verify is still to come.
      const isDue =
        state.stage === "between" ||
        JSON.stringify(event.goal?.checks) !== JSON.stringify(state.goal?.checks);
      return { ...(isDue && renew()), touched: true };
    }
    case "proof.outdated":
      return renew();
    case "goal.edited":
      return { ...renew(), isEdited: true };
    case "goal.extended":
      return state.after === "done" ? { ...renew(), isEdited: true } : undefined;
    case "start.surveyed":
      return { survey: event.start };
    case "proof.planned":
      return {
        inPlace: event.in_place,
        copyTrial: event.trial ?? null,
        byproducts: event.byproducts,
        reference: event.reference,
      };
    case "copy.tried":
      return { inPlace: event.in_place, copyTrial: null };
    case "changes.adopted":
      return {
        // Only between processes is a change sure not to be mixed with the model's, and so able to excuse any test.
        ...(event.paths.length > 0 && renew(event.paths, state.left !== null && event.protected.length > 0)),
        reference: event.reference,
        usersFiles: {
          ...state.usersFiles,
          ...Object.fromEntries(event.paths.map((path) => [path, event.seq])),
        },
      };
    case "checks.drafted":
      return { ...renew([...ownDrafts(state), ...event.files]), reference: event.reference };
    case "findings.added":
    case "finding.withdrawn":
      return { ...renew(event.files), reference: event.reference };
    case "item.finished":
      // The tests of a parked item's drafts go with it.
      return { ...renew(event.status === "parked" ? ownDrafts(state) : []), reference: event.reference };
    case "item.started":
    case "hook.started":
    case "agent.started":
      return { touched: true };
    case "tool.started":
      return state.touched || CHANGES_NOTHING.has(event.name) ? undefined : { touched: true };
    case "file.writing":
      // What the model edits is source, even if a formatter among the checks rewrote it at the start.
      return { byproducts: state.byproducts.filter((path) => path !== event.path) };
    case "baseline.finished": {
      // Checks that already pass prove nothing of a new objective, however they stood for the old.
      const earlier = state.isEdited ? null : state.baseline;
      return { ...verified(event), baseline: earlier ?? verdictOf(event), isEdited: false };
    }
    case "verify.finished":
      return verified(event);
    case "proof.finished":
      return {
        ...verified(event),
        proof: event.passed ? { receipt: event.receipt, caveats: event.caveats } : null,
      };
    case "rollback.finished": {
      const verdict = state.progress.best?.verdict ?? state.progress.origin;
      // With the user's later changes in it, this is not quite the tree that the checks saw.
      return { latest: verdict && { ...verdict, tree: event.tree }, touched: verdict?.tree !== event.tree };
    }
    case "work.withdrawn":
      return { latest: state.sound && { ...state.sound.verdict, tree: event.tree }, touched: true };
    case "work.reapplied":
      return renew();
    case "fixtures.rewritten":
      return { byproducts: [...new Set([...state.byproducts, ...event.paths])] };
    case "flaky.found":
      return { flaky: [...new Set([...state.flaky, ...event.tests])].slice(0, MAX_FLAKY) };
    default:
      return undefined;
  }
}

export function joinRenewals(earlier: Renewal | null, { files, all }: Renewal): Renewal {
  return { files: [...(earlier?.files ?? []), ...files], all: all || (earlier?.all ?? false) };
}

export function resultOf(verdict: Verdict | null, check: string): CheckResult | undefined {
  return verdict?.results.find(({ name }) => name === check);
}

function verified(event: Verdict): Partial<VerificationState> {
  return { latest: verdictOf(event), ledger: event.ledger, renewal: null, touched: false, proof: null };
}
