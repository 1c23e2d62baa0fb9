import { Memory, type MemoryEntry } from "../../../client/project/memory.ts";
import { UsageError } from "../../../util/errors.ts";
import { rememberedLine } from "../../text/extensions.ts";
import { line } from "../../text/line.ts";
import { field } from "../../text/summary.ts";
import type { Invocation } from "../action.ts";
import { print, printJson } from "../print.ts";

export function show({ here, flags }: Invocation): void {
  const memory = new Memory(here);
  const entries = memory.entries();
  if (flags.json) printJson({ file: memory.file, entries: entries.map(asJson) });
  else if (entries.length === 0)
    print([
      line('Nothing is remembered of this project. To add something: untildone memory remember "TEXT"'),
    ]);
  else {
    const width = String(entries.length).length;
    print([
      ...entries.map((entry, at) => line(`${String(at + 1).padStart(width)}  ${described(entry)}`)),
      field("File", memory.file),
      line("Edit the file, or type: untildone memory forget NUMBER", "quiet"),
    ]);
  }
}

export async function remember({ here, args, flags }: Invocation): Promise<void> {
  const memory = new Memory(here);
  const isNew = await memory.remember(args.join(" "));
  if (flags.json) printJson({ file: memory.file, added: isNew });
  else print([rememberedLine(isNew)]);
}

export async function forget({
  here,
  args,
  flags,
}: Invocation<{ lessons?: boolean; all?: boolean }>): Promise<void> {
  if (args.length === 0 && !flags.lessons && !flags.all)
    throw new UsageError("Say what to forget: numbers from untildone memory, --lessons or --all.");
  const numbers = args.flatMap((typed) => typed.split(",").filter(Boolean));
  const dropped = await new Memory(here).forget({ ...flags, numbers });
  if (flags.json) printJson({ forgotten: dropped.map(asJson) });
  else if (dropped.length === 0) print([line("There was nothing to forget.")]);
  else print(dropped.map((entry) => line(`Forgot: ${described(entry)}`)));
}

function described({ text, run, date }: MemoryEntry): string {
  return `${text} (${run ? `run ${run}` : "you"}${date ? `, ${date}` : ""})`;
}

function asJson({ text, run, date }: MemoryEntry): object {
  return { text, run: run ?? null, date: date ?? null };
}
