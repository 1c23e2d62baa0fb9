import * as z from "zod";
import type { Warn } from "../../store/warn.ts";
import { UsageError } from "../../util/errors.ts";
import { type Owner, orWarn, readOwned, shownPath } from "../source.ts";
import { runThatChanged } from "./active-periods.ts";
import { readRecord, writeRecord } from "./records.ts";

export const HOW_TO_ACCEPT =
  "Your edit cannot be told from a model's. To see the change: untildone trust --dry-run. To give it to new runs: untildone trust";

/** A file of the project that changed while a run worked there, and so may hold a model's words. */
export interface Held {
  path: string;
  name: string;
  run: string;
  text: string;
  /** What it said when it was last the user's. */
  before: string | undefined;
}

/** How files are read whose text a model will be told to follow. */
export interface ReadOptions {
  warn: Warn;
  /** Whether the run's rules keep this file from the model. */
  isUnreadable?(path: string): boolean;
  /** Called in place of the warning. */
  onHeld?(held: Held): void;
}

/** The file as the user last had it, so that no run writes the next one's orders. Undefined if there is nothing to use. */
export function readReviewed(owner: Owner, path: string, reading: ReadOptions): string | undefined {
  const name = shownPath(owner, path);
  const text = orWarn(reading.warn, () => {
    const whole = readOwned(owner, path);
    if (!reading.isUnreadable?.(path)) return whole;
    throw new UsageError(`${name} is left out, because this run's model may not read it.`);
  });
  if (text === undefined || !owner.project) return text;

  const before = readRecord("texts", path, z.string());
  if (text === before) return text;
  const run = runThatChanged(path);
  if (run === undefined) {
    accept({ path, text });
    return text;
  }
  const held = { path, name, run, text, before };
  if (reading.onHeld) reading.onHeld(held);
  else reading.warn(heldWarning(held));
  return before;
}

export function accept({ path, text }: Pick<Held, "path" | "text">): void {
  writeRecord("texts", path, text);
}

function heldWarning({ name, run, before }: Held): string {
  const outcome = before === undefined ? "it is left out" : "its earlier text is used";
  return `${name} changed while run ${run} was at work, so ${outcome}. ${HOW_TO_ACCEPT}`;
}
