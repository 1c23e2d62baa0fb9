import { appendFileSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import * as z from "zod";
import { writeAtomically } from "../../../util/atomic-file.ts";
import { stateFolder } from "../../../util/folders.ts";
import { maskSecrets } from "../../../util/masking.ts";
import { spelledOut } from "../../text/plain.ts";

const Stored = z.object({ v: z.literal(1), workspace: z.string(), text: z.string() });

/** For all workspaces together. The file is cut back to this when it holds twice as many. */
const MOST_KEPT = 1000;
const LONGEST_STORED = 10_000;

/** What was sent in this workspace, over all starts. If its file cannot be used, it lasts for this start. */
export class History {
  readonly #entries: string[];
  /** The entry that is shown, and what was being typed before it was. */
  #visit: { index: number; typed: string } | undefined;

  constructor(
    private readonly workspace: string,
    private readonly file = join(stateFolder(), "history.jsonl"),
  ) {
    this.#entries = (orNothing(() => this.#read()) ?? []).flatMap((json) => {
      const stored = orNothing(() => Stored.parse(JSON.parse(json)));
      return stored?.workspace === workspace ? spelledOut(stored.text) : [];
    });
  }

  get isVisited(): boolean {
    return this.#visit !== undefined;
  }

  add(text: string): void {
    this.leave();
    if (text === this.#entries.at(-1)) return;
    this.#entries.push(text);
    if (text.length > LONGEST_STORED) return;
    const stored = { v: 1, workspace: this.workspace, text: maskSecrets(text) };
    orNothing(() => {
      mkdirSync(dirname(this.file), { recursive: true, mode: 0o700 });
      appendFileSync(this.file, `${JSON.stringify(stored)}\n`, { mode: 0o600 });
    });
  }

  /** The entry before the one shown. With `isSearch`, only one that holds what was being typed. */
  older(shown: string, isSearch = false): string | undefined {
    const { index: from, typed } = this.#visit ?? { index: this.#entries.length, typed: shown };
    const wanted = isSearch ? typed.toLowerCase() : "";
    const index = this.#entries.findLastIndex((text, at) => at < from && text.toLowerCase().includes(wanted));
    if (index >= 0) this.#visit = { index, typed };
    return this.#entries[index];
  }

  /** The entry after the one shown, and at last what was being typed. */
  newer(): string | undefined {
    if (!this.#visit) return undefined;
    const { typed } = this.#visit;
    const entry = this.#entries[++this.#visit.index];
    if (entry === undefined) this.leave();
    return entry ?? typed;
  }

  leave(): void {
    this.#visit = undefined;
  }

  #read(): string[] {
    const lines = readFileSync(this.file, "utf8").split("\n").filter(Boolean);
    const kept = lines.slice(-MOST_KEPT);
    if (lines.length > 2 * MOST_KEPT) writeAtomically(this.file, `${kept.join("\n")}\n`, { durable: false });
    return kept;
  }
}

function orNothing<T>(attempt: () => T): T | undefined {
  try {
    return attempt();
  } catch {
    return undefined;
  }
}
