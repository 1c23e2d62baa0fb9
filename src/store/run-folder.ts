import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { unlessMissing } from "../util/errors.ts";
import { stateFolder } from "../util/folders.ts";
import { randomId } from "../util/id.ts";

const ID = /^[0-9a-f]{10}$/;

/** Where everything of one run is kept. */
export class RunFolder {
  readonly path: string;

  constructor(readonly id: string) {
    this.path = join(stateFolder(), "runs", id);
  }

  static newId(): string {
    return randomId();
  }

  static all(): RunFolder[] {
    return RunFolder.evenEmpty().filter(({ journal }) => existsSync(journal));
  }

  /** Also the folders of runs that were killed before they had a journal. */
  static evenEmpty(): RunFolder[] {
    const names = unlessMissing(() => readdirSync(join(stateFolder(), "runs"))) ?? [];
    return names.filter((name) => ID.test(name)).map((id) => new RunFolder(id));
  }

  create(): void {
    mkdirSync(this.outputs, { recursive: true, mode: 0o700 });
  }

  file(name: string): string {
    return join(this.path, name);
  }

  get journal(): string {
    return this.file("journal.jsonl");
  }

  get checkpoint(): string {
    return this.file("checkpoint.json");
  }

  get lock(): string {
    return this.file("lock");
  }

  /** Held for as long as a supervisor would restart the run. */
  get supervisorLock(): string {
    return this.file("supervisor.lock");
  }

  get socket(): string {
    return this.file("socket");
  }

  get outputs(): string {
    return this.file("outputs");
  }

  get snapshots(): string {
    return this.file("snapshots.git");
  }
}
