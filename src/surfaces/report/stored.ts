// What a journal only names: the results of single tests, and the files in snapshots.

import { JournalReader } from "../../client/journal.ts";
import { redactorFor } from "../../client/stored/redact.ts";
import { changedFiles, diffBetween } from "../../client/stored/span.ts";
import { testsOf } from "../../client/stored/test-changes.ts";
import type { ChangedFile } from "../../schema/changes.ts";
import type { RunState } from "../../schema/fold/state.ts";
import { unlessMissing } from "../../util/errors.ts";
import { plain } from "../text/plain.ts";
import { boundedPatch, inOrderOf, type Patch, worthShowing } from "./patch.ts";
import { CROWD, inReadingOrder } from "./reading-order.ts";
import type { Stored } from "./report.ts";
import type { Tally, Trees } from "./tally.ts";

type Clean = (text: string) => string;

export async function storedOf(tallied: Tally): Promise<Stored> {
  const { run } = tallied;
  const files = await filesBetween(run, [run.startTree, run.tree]).catch(() => null);
  return { files, tests: unlessMissing(() => testsOf(run, tallied.firsts)) ?? null };
}

/** The changed files, source first. */
export async function filesBetween(run: RunState, trees: Trees): Promise<ChangedFile[]> {
  const files = await changedFiles(run, trees);
  // A short list is read whole, and is not worth a pass over the journal.
  return inReadingOrder(files, files.length > CROWD ? writtenByHand(run) : new Set());
}

function writtenByHand({ id, seq }: RunState): Set<string> {
  const paths = new Set<string>();
  for (const { type, read } of new JournalReader(id).glimpse(seq)) {
    const event = type === "file.writing" || type === undefined ? read() : undefined;
    if (event?.type === "file.writing") paths.add(event.path);
  }
  return paths;
}

export async function patchOf(
  run: RunState,
  [from, to]: Trees,
  files: ChangedFile[],
  clean: Clean,
): Promise<Patch> {
  if (!from || !to || files.length === 0) return { files: [], leftOut: 0 };
  const paths = worthShowing(files);
  const diff = await diffBetween(run, from, to, paths.length < files.length ? paths : undefined);
  return boundedPatch(inOrderOf(paths, diff), files.length - paths.length, clean);
}

/** Takes the run's secrets and hidden commands out of a text. */
export async function cleanerFor({ run, hiddenCommands }: Tally): Promise<Clean> {
  const redact = await redactorFor(run.workspace, hiddenCommands);
  return (text) => plain(redact(text));
}

/** A copy of plain data, with every text in it cleaned. */
export function cleaned<Data>(data: Data, clean: Clean): Data {
  return JSON.parse(JSON.stringify(data), (_, value) => (typeof value === "string" ? clean(value) : value));
}
