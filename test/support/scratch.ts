import { onTestFinished } from "vitest";
import { makeFolder, removeFolder, writeFiles } from "./files.ts";

/** A folder with these files, which goes when the test ends. */
export function scratch(files = {}) {
  const folder = makeFolder();
  onTestFinished(() => removeFolder(folder));
  writeFiles(folder, files);
  return folder;
}
