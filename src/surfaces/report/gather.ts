import { unlessMissing } from "../../config/errors.ts";
import type { RunState } from "../../events/fold/state.ts";
import { withoutHidden } from "../../goal/hidden.ts";
import { snapshotsOf } from "../../runtime/files.ts";
import { learnRunSecrets } from "../../runtime/secrecy.ts";
import { isLive, statusOf } from "../../runtime/status.ts";
import { Evidence } from "../../store/evidence.ts";
import { readJournal } from "../../store/journal-reader.ts";
import type { RunFolder } from "../../store/run-folder.ts";
import { loadLedger, rollOf } from "../../verify/ledger.ts";
import { plain } from "../text/plain.ts";
import { boundedPatch, type Patch, worthShowing } from "./patch.ts";
import { type ChangedFile, type Report, reportOf } from "./report.ts";
import { EMPTY_TALLY, type Tally, tally } from "./tally.ts";
import { type TestChanges, testChanges } from "./test-changes.ts";

export interface Gathered {
  report: Report;
  patch(): Promise<Patch>;
}

/** Reads a run, in one pass over its journal. What comes out holds no secret and no hidden command. */
export async function gather(folder: RunFolder): Promise<Gathered> {
  // Asked on both sides of the read, so that a run which starts or ends meanwhile is not taken for crashed.
  const wasLive = isLive(folder);
  let tallied = EMPTY_TALLY;
  for (const { event } of readJournal(folder.journal)) tallied = tally(tallied, event);
  const { run } = tallied;
  const status = run.ending || wasLive || isLive(folder) ? statusOf(run) : "crashed";

  await learnRunSecrets(run.workspace);
  const clean = (text: string): string => plain(withoutHidden(tallied.hiddenCommands, text));
  const files = await changedFiles(run).catch(() => null);
  const tests = unlessMissing(() => testsOf(tallied, new Evidence(folder))) ?? null;
  const json = JSON.stringify(reportOf(tallied, status, { tests, files }));
  return {
    report: JSON.parse(json, (_, value) => (typeof value === "string" ? clean(value) : value)),
    async patch() {
      const { startTree, tree } = run;
      if (!startTree || !tree || !files?.length) return { files: [], leftOut: 0 };
      const paths = worthShowing(files);
      const only = paths.length < files.length ? paths : undefined;
      const diff = await snapshotsOf(run).diff(startTree, tree, only);
      return boundedPatch(diff, files.length - paths.length, clean);
    },
  };
}

async function changedFiles(run: RunState): Promise<ChangedFile[]> {
  const { startTree, tree } = run;
  if (!startTree || !tree || startTree === tree) return [];
  const snapshots = snapshotsOf(run);
  const [changes, stat] = await Promise.all([
    snapshots.changes(startTree, tree),
    snapshots.stat(startTree, tree),
  ]);
  const lines = new Map(stat.map((file) => [file.path, file]));
  return changes.map((change) => ({ ...change, added: 0, removed: 0, ...lines.get(change.path) }));
}

function testsOf({ run, firsts }: Tally, evidence: Evidence): TestChanges {
  const now = loadLedger(evidence, run.latest?.ledger ?? null);
  const visible = run.goal?.checks.filter(({ hidden }) => !hidden) ?? [];
  return testChanges(
    visible.map((check) => {
      const first = firsts.find(({ result }) => result.name === check.name);
      const then = loadLedger(evidence, first?.ledger ?? null);
      return { before: rollOf(then, check).tests, after: rollOf(now, check).tests };
    }),
  );
}
