import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { syncFolder, writeAtomically } from "../util/atomic-file.ts";
import { refuseNewer } from "../util/format-version.ts";
import type { RunFolder } from "./run-folder.ts";

const VERSION = 1;

/** Values too large for the journal, such as per-test results. An event names one by the hash of its content. */
export class Evidence {
  readonly #folder: string;

  constructor(run: RunFolder) {
    this.#folder = run.file("evidence");
  }

  /** Returns the name once the value is on disk. */
  put(value: unknown): string {
    const json = JSON.stringify({ v: VERSION, value });
    const name = createHash("sha256").update(json).digest("hex").slice(0, 32);
    if (existsSync(this.#pathOf(name))) return name;
    mkdirSync(this.#folder, { recursive: true });
    writeAtomically(this.#pathOf(name), gzipSync(json, { level: 1 }));
    syncFolder(this.#folder);
    return name;
  }

  /** The type is the caller's word for what it put; gzip's checksum vouches for the bytes. */
  get<Value>(name: string): Value {
    const { v, value } = JSON.parse(gunzipSync(readFileSync(this.#pathOf(name))).toString());
    refuseNewer(this.#pathOf(name), "evidence", v, VERSION);
    return value;
  }

  #pathOf(name: string): string {
    return join(this.#folder, `${name}.json.gz`);
  }
}
