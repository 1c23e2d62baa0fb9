import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { FileSettings } from "../../schema/settings/unstored.ts";
import { UsageError } from "../../util/errors.ts";
import { configFolder } from "../../util/folders.ts";
import { refusePlantedLink } from "../../util/planted-link.ts";
import { readTypedFile } from "../../util/typed-file.ts";

const EXTENSIONS = ["yaml", "yml", "json"];

export const PROJECT_FILES: readonly string[] = EXTENSIONS.map((extension) => `.untildone.${extension}`);

export interface SettingsFile {
  /** As it is shown to the user. */
  name: string;
  text: string;
  settings: FileSettings;
}

export async function readUserFile(): Promise<SettingsFile | undefined> {
  const path = theOne(EXTENSIONS.map((extension) => join(configFolder(), `settings.${extension}`)));
  return path === undefined ? undefined : read(path, path);
}

export async function readProjectFile(workspace: string): Promise<SettingsFile | undefined> {
  const path = theOne(PROJECT_FILES.map((name) => join(workspace, name)));
  if (path === undefined) return undefined;
  const name = relative(workspace, path);
  refusePlantedLink(workspace, name);
  return read(path, name);
}

function theOne(paths: string[]): string | undefined {
  const [path, other] = paths.filter((candidate) => existsSync(candidate));
  if (other) throw new UsageError(`Both ${path} and ${other} exist. Keep one of them.`);
  return path;
}

async function read(path: string, name: string): Promise<SettingsFile> {
  const text = readTypedFile(path, name);
  const { parseYaml } = await import("../../util/yaml/document.ts");
  return { name, text, settings: parseYaml(text, FileSettings, { file: name }) };
}
