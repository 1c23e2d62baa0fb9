import { statSync } from "node:fs";
import type { LowSync } from "lowdb";
import { type Derived, journalCache } from "../../store/journal-cache.ts";
import { checksumOf, type Place } from "../../store/journal-reader.ts";
import type { RunFolder } from "../../store/run-folder.ts";
import { build } from "../../util/build.ts";
import type { View } from "../view/view.ts";

/** To reduce a tenth of a journal takes about as long as to skim all of it. */
const LEAST_SHARE = 0.9;

/** A view, and the place in the journal up to which it reaches. */
export interface Known {
  view: View;
  place: Place;
}

type Saved = (Derived & { view: View }) | null;

/** Undefined unless it is of this journal, and of nearly all of it. */
export function readSavedView(folder: RunFolder): Known | undefined {
  const file = fileOf(folder, null);
  file.read();
  if (!file.data) return undefined;
  const { view, offset, crc } = file.data;
  const { size } = statSync(folder.journal);
  const fits = offset <= size && offset >= size * LEAST_SHARE && checksumOf(folder.journal, offset) === crc;
  return fits ? { view, place: { seq: view.run.seq, offset } } : undefined;
}

export function writeSavedView(folder: RunFolder, { view, place: { offset } }: Known): void {
  fileOf(folder, { view, offset, crc: checksumOf(folder.journal, offset) }).write();
}

function fileOf(folder: RunFolder, saved: Saved): LowSync<Saved> {
  return journalCache(folder.file("view.json"), build.source, saved);
}
