import { writeFileSync } from "node:fs";
import { codeOf, messageOf, UsageError } from "../../util/errors.ts";

const OBSTACLES: Record<string, string> = {
  ENOENT: "its folder does not exist",
  EISDIR: "that is a folder",
  EACCES: "you may not write there",
};

/** Writes a file that the user has named. */
export function writeNamedFile(path: string, text: string, flag: "w" | "wx" = "w"): void {
  try {
    writeFileSync(path, text, { flag });
  } catch (error) {
    const why = OBSTACLES[codeOf(error) ?? ""] ?? messageOf(error);
    throw new UsageError(`Cannot write ${path}: ${why}. Name another file.`);
  }
}
