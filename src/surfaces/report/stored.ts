// What a journal only names: the results of single tests, and the files in snapshots.

import { redactorFor } from "../../client/stored/redact.ts";
import { changedFiles, diffBetween } from "../../client/stored/span.ts";
import { testsOf } from "../../client/stored/test-changes.ts";
import type { ChangedFile } from "../../schema/changes.ts";
import type { RunState } from "../../schema/fold/state.ts";
import { unlessMissing } from "../../util/errors.ts";
import { plain } from "../text/plain.ts";
import { boundedPatch, type Patch, worthShowing } from "./patch.ts";
import type { Stored } from "./report.ts";
import type { Tally, Trees } from "./tally.ts";

type Clean = (text: string) => string;

export async function storedOf(tallied: Tally): Promise<Stored> {
  const { run } = tallied;
  const files = await changedFiles(run, [run.startTree, run.tree]).catch(() => null);
  return { files, tests: unlessMissing(() => testsOf(run, tallied.firsts)) ?? null };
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
  return boundedPatch(diff, files.length - paths.length, clean);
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
