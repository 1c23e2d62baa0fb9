import { type Entry, memoryPath, readMemory } from "../../../extensions/memory/file.ts";
import * as keep from "../../../extensions/memory/keep.ts";
import { learnRunSecrets } from "../../../run/worker/secrets.ts";
import { UsageError } from "../../../util/errors.ts";
import { type Line, line } from "../../text/line.ts";
import { field } from "../../text/summary.ts";
import type { Invocation } from "../action.ts";
import { print, printJson } from "../print.ts";

export function show({ here, flags }: Invocation): void {
  const place = { workspace: here };
  const entries = readMemory(place);
  if (flags.json) printJson({ file: memoryPath(place), entries: entries.map(asJson) });
  else if (entries.length === 0)
    print([
      line('Nothing is remembered of this project. To add something: untildone memory remember "TEXT"'),
    ]);
  else {
    const width = String(entries.length).length;
    print([
      ...entries.map((entry, at) => line(`${String(at + 1).padStart(width)}  ${described(entry)}`)),
      field("File", memoryPath(place)),
      line("Edit the file, or type: untildone memory forget NUMBER", "quiet"),
    ]);
  }
}

export async function remember({ here, args, flags }: Invocation): Promise<void> {
  const isNew = await rememberAt(here, args.join(" "));
  if (flags.json) printJson({ file: memoryPath({ workspace: here }), added: isNew });
  else print([rememberedLine(isNew)]);
}

export async function forget({
  here,
  args,
  flags,
}: Invocation<{ lessons?: boolean; all?: boolean }>): Promise<void> {
  if (args.length === 0 && !flags.lessons && !flags.all)
    throw new UsageError("Say what to forget: numbers from untildone memory, --lessons or --all.");
  const dropped = await keep.forget({ workspace: here }, (entries) => {
    const numbered = args
      .flatMap((typed) => typed.split(",").filter(Boolean))
      .map((typed) => entryAt(entries, typed));
    return entries.filter((entry) => flags.all || (flags.lessons && entry.run) || numbered.includes(entry));
  });
  if (flags.json) printJson({ forgotten: dropped.map(asJson) });
  else if (dropped.length === 0) print([line("There was nothing to forget.")]);
  else print(dropped.map((entry) => line(`Forgot: ${described(entry)}`)));
}

/** The project's secrets are learned first, so that they are known for what they are. */
export async function rememberAt(workspace: string, text: string): Promise<boolean> {
  await learnRunSecrets(workspace);
  return keep.remember({ workspace }, text);
}

export function rememberedLine(isNew: boolean): Line {
  return isNew
    ? line("Remembered, for every new run in this project.", "good")
    : line("That is remembered already.");
}

function entryAt(entries: readonly Entry[], typed: string): Entry {
  const entry = /^\d+$/.test(typed) ? entries[Number(typed) - 1] : undefined;
  if (entry) return entry;
  throw new UsageError(
    `There is no entry ${typed}, so nothing was forgotten. To see their numbers: untildone memory`,
  );
}

function described({ text, run, date }: Entry): string {
  return `${text} (${run ? `run ${run}` : "you"}${date ? `, ${date}` : ""})`;
}

function asJson({ text, run, date }: Entry): object {
  return { text, run: run ?? null, date: date ?? null };
}
