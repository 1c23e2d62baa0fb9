import { mkdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { parseDocument } from "yaml";
import { readUserFile } from "../../../store/settings/file.ts";
import { writeAtomically } from "../../../util/atomic-file.ts";
import { configFolder } from "../../../util/folders.ts";

/** The keys that lead to a setting, and its value, or none to remove it. */
export type Change = [path: string[], value: string | undefined];

/** Changes the user's settings file, and keeps the rest of it, comments too. Gives its path. */
export async function saveUserSettings(changes: readonly Change[]): Promise<string> {
  const file = await readUserFile();
  const path = file?.name ?? join(configFolder(), "settings.yaml");
  const document = parseDocument(file?.text ?? "");
  for (const [keys, value] of changes) {
    if (value !== undefined) document.setIn(keys, value);
    else if (document.hasIn(keys)) document.deleteIn(keys);
  }
  const text = path.endsWith(".json") ? `${JSON.stringify(document, null, 2)}\n` : String(document);
  mkdirSync(configFolder(), { recursive: true });
  // People link this file from their dotfiles, and a rename would replace the link.
  writeAtomically(file ? realpathSync(path) : path, text);
  return path;
}
