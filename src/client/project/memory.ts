import { type MemoryEntry, memoryPath, readMemory } from "../../extensions/memory/file.ts";
import * as keep from "../../extensions/memory/keep.ts";
import { learnRunSecrets } from "../../run/worker/secrets.ts";
import { UsageError } from "../../util/errors.ts";

export type { MemoryEntry };

/** What is remembered of a project, and where. */
export class Memory {
  readonly #place: { workspace: string };

  constructor(workspace: string) {
    this.#place = { workspace };
  }

  get file(): string {
    return memoryPath(this.#place);
  }

  entries(): MemoryEntry[] {
    return readMemory(this.#place);
  }

  /** False if it was remembered already. The project's secrets are learned first, so that none is kept. */
  async remember(text: string): Promise<boolean> {
    await learnRunSecrets(this.#place.workspace);
    return keep.remember(this.#place, text);
  }

  /** `numbers` count from 1, as they were typed. Gives the entries that went. */
  forget({
    numbers,
    lessons,
    all,
  }: {
    numbers: string[];
    lessons?: boolean;
    all?: boolean;
  }): Promise<MemoryEntry[]> {
    return keep.forget(this.#place, (entries) => {
      const numbered = numbers.map((typed) => entryAt(entries, typed));
      return entries.filter((entry) => all || (lessons && entry.run) || numbered.includes(entry));
    });
  }
}

function entryAt(entries: readonly MemoryEntry[], typed: string): MemoryEntry {
  const entry = /^\d+$/.test(typed) ? entries[Number(typed) - 1] : undefined;
  if (entry) return entry;
  throw new UsageError(
    `There is no entry ${typed}, so nothing was forgotten. To see their numbers: untildone memory`,
  );
}
