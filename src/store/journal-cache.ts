import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { LowSync, type SyncAdapter } from "lowdb";
import { writeAtomically } from "../util/atomic-file.ts";

const VERSION = 1;

/** What was worked out from the journal's first `offset` bytes. */
export interface Derived {
  offset: number;
  /** Of those bytes, so that damage is noticed without parsing them again. */
  crc: number;
}

/** A file for what the journal can give again. `fold` is a hash of the code that works it out, or null for any. */
export function journalCache<Data extends Derived | null>(
  path: string,
  fold: string | null,
  data: Data,
): LowSync<Data> {
  return new LowSync(new CheckedFile<Data>(path, fold), data);
}

/** lowdb's own adapters neither sync nor notice damage. In doubt, this one reads as absent. */
class CheckedFile<Data> implements SyncAdapter<Data> {
  constructor(
    private readonly path: string,
    private readonly fold: string | null,
  ) {}

  read(): Data | null {
    try {
      const { v, fold, sum, checkpoint } = JSON.parse(readFileSync(this.path, "utf8"));
      return v === VERSION && fold === (this.fold ?? fold) && sum === sumOf(JSON.stringify(checkpoint))
        ? checkpoint
        : null;
    } catch {
      return null;
    }
  }

  write(data: Data): void {
    const json = JSON.stringify(data);
    writeAtomically(
      this.path,
      `{"v":${VERSION},"fold":"${this.fold}","sum":"${sumOf(json)}","checkpoint":${json}}\n`,
    );
  }
}

function sumOf(json: string): string {
  return createHash("sha1").update(json).digest("hex");
}
