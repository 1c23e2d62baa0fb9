import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { StoredImage } from "../schema/events/conversation.ts";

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

  /** Stores the image that is at `index` in the result with this id. */
  keepImage(id: string, index: number, type: string, data: Buffer): StoredImage {
    const file = `${id}-${index}.${type.replace("image/", "")}`;
    writeFileSync(join(this.folder, file), data);
    return { file, type, bytes: data.length };
  }

  /** In base64. Undefined once the cap on stored output has put a note in its place. */
  image({ file, bytes }: StoredImage): string | undefined {
    const path = join(this.folder, file);
    const data = existsSync(path) ? readFileSync(path) : undefined;
    return data?.length === bytes ? data.toString("base64") : undefined;
  }
}
