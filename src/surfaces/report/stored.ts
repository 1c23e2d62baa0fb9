// What a journal only names: the results of single tests, and the files in snapshots.

import { historyOf, loadLedger } from "../../checks/ledger.ts";
import { learnRunSecrets } from "../../run/worker/secrets.ts";
import type { RunState } from "../../schema/fold/state.ts";
import { withoutHidden } from "../../schema/goal/hidden.ts";
import { Evidence } from "../../store/evidence.ts";
import { RunFolder } from "../../store/run-folder.ts";
import { unlessMissing } from "../../util/errors.ts";
import { snapshotsOf } from "../../workspace/tracking/files.ts";
import { plain } from "../text/plain.ts";
import { boundedPatch, type Patch, worthShowing } from "./patch.ts";
import type { ChangedFile, Stored } from "./report.ts";
import type { Tally, Trees } from "./tally.ts";
import { type TestChanges, testChanges } from "./test-changes.ts";

type Clean = (text: string) => string;

export async function storedOf(tallied: Tally): Promise<Stored> {
  const { run } = tallied;
  const files = await changedFiles(run, [run.startTree, run.tree]).catch(() => null);
  return { files, tests: unlessMissing(() => testsOf(tallied)) ?? null };
}

export async function changedFiles(run: RunState, [from, to]: Trees): Promise<ChangedFile[]> {
  if (!from || !to || from === to) return [];
  const snapshots = snapshotsOf(run);
  const [changes, stat] = await Promise.all([snapshots.changes(from, to), snapshots.stat(from, to)]);
  const lines = new Map(stat.map((file) => [file.path, file]));
  return changes.map((change) => ({ ...change, added: 0, removed: 0, ...lines.get(change.path) }));
}

export async function patchOf(
  run: RunState,
  [from, to]: Trees,
  files: ChangedFile[],
  clean: Clean,
): Promise<Patch> {
  if (!from || !to || files.length === 0) return { files: [], leftOut: 0 };
  const paths = worthShowing(files);
  const diff = await snapshotsOf(run).diff(from, to, paths.length < files.length ? paths : undefined);
  return boundedPatch(diff, files.length - paths.length, clean);
}

/** Takes the run's secrets and hidden commands out of a text. */
export async function cleanerFor({ run, hiddenCommands }: Tally): Promise<Clean> {
  await learnRunSecrets(run.workspace);
  return (text) => plain(withoutHidden(hiddenCommands, text));
}

/** A copy of plain data, with every text in it cleaned. */
export function cleaned<Data>(data: Data, clean: Clean): Data {
  return JSON.parse(JSON.stringify(data), (_, value) => (typeof value === "string" ? clean(value) : value));
}

function testsOf({ run, firsts }: Tally): TestChanges {
  const evidence = new Evidence(new RunFolder(run.id));
  const now = loadLedger(evidence, run.latest?.ledger ?? null);
  const visible = run.goal?.checks.filter(({ hidden }) => !hidden) ?? [];
  return testChanges(
    visible.map((check) => {
      const first = firsts.find(({ result }) => result.name === check.name);
      const then = loadLedger(evidence, first?.ledger ?? null);
      return { before: historyOf(then, check).tests, after: historyOf(now, check).tests };
    }),
  );
}
