import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** The whole text of results that the model saw only in part. It reads them as `output:ID`. */
export class Outputs {
  constructor(private readonly folder: string) {}

  pathOf(id: string): string {
    if (!/^[\w-]+$/.test(id)) throw new Error(`"${id}" is not the id of a stored output.`);
    return join(this.folder, `${id}.txt`);
  }

  /** Stores `text`, unless a command has already logged its whole output under this id. */
  keep(id: string, text: string): void {
    if (!existsSync(this.pathOf(id))) writeFileSync(this.pathOf(id), text);
  }
}
