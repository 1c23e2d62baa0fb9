import * as z from "zod";
import { Settings } from "../../schema/settings/schema.ts";
import { validate } from "../../util/validate.ts";
import { type FileSettings, readProjectFile, readUserFile } from "./file.ts";
import { keysNeedingTrust } from "./harmless.ts";
import { trustOf } from "./trust.ts";

const WORKER = ["agent", "model"];

/** The settings of a new run: what was given, over the environment, the project's file and the user's. */
export async function loadSettings(workspace: string, given: Settings): Promise<Settings> {
  const stored = keeping((await readFiles(workspace)).settings, (key) => key in Settings.shape);
  return layered<Settings>(stored, fromEnvironment(), given);
}

/** What the user's settings file says. Given a workspace, its project's file lies over that, as far as it is trusted. */
export async function userSettings(workspace?: string): Promise<FileSettings> {
  // A project's file that was broken after the start must not keep a run from being resumed.
  return (await readFiles(workspace).catch(() => readFiles())).settings;
}

/** Tells the user which of the project's settings are not applied, if any are not. */
export async function trustWarning(workspace: string): Promise<string | undefined> {
  return (await readFiles(workspace)).warning;
}

/** Later layers win. Lists add up and maps merge by key, so that no layer drops another's rule. */
export function layered<T extends object>(...layers: T[]): T {
  const merged: Record<string, unknown> = {};
  for (const layer of layers.map(withoutUndefined)) {
    // One worker's name for a model means nothing to another, so a layer that names either replaces both.
    if (WORKER.some((key) => key in layer)) for (const key of WORKER) delete merged[key];
    for (const [key, value] of Object.entries(layer)) {
      const below = merged[key];
      if (Array.isArray(below) && Array.isArray(value)) merged[key] = union(below, value);
      else merged[key] = isMap(below) && isMap(value) ? { ...below, ...value } : value;
    }
  }
  return merged as T;
}

/** For layering with a spread, where an undefined value would hide the one below it. */
export function withoutUndefined<T extends object>(values: T): Partial<T> {
  return keeping(values, (key) => Reflect.get(values, key) !== undefined);
}

async function readFiles(workspace?: string): Promise<{ settings: FileSettings; warning?: string }> {
  const user = (await readUserFile())?.settings ?? {};
  const project = workspace === undefined ? undefined : await readProjectFile(workspace);
  if (workspace === undefined || !project) return { settings: user };

  const trust = trustOf(workspace, project.text);
  const ignored = trust === "trusted" ? [] : keysNeedingTrust(project.settings, user);
  const applied = keeping(project.settings, (key) => !ignored.includes(key));
  const why = trust === "changed" ? "has changed since you trusted it" : "is not trusted";
  return {
    settings: layered(user, applied),
    warning:
      ignored.length > 0
        ? `${project.name} ${why}, so these of its settings are ignored: ${ignored.join(", ")}. To apply them to new runs, read it and type: untildone trust`
        : undefined,
  };
}

function fromEnvironment(): Settings {
  const { UNTILDONE_MODEL, OPENAI_BASE_URL } = process.env;
  const variables = z.object({
    UNTILDONE_MODEL: Settings.shape.model,
    OPENAI_BASE_URL: Settings.shape.base_url,
  });
  const found = validate(variables, {
    UNTILDONE_MODEL: UNTILDONE_MODEL || undefined,
    OPENAI_BASE_URL: OPENAI_BASE_URL || undefined,
  });
  return { model: found.UNTILDONE_MODEL, base_url: found.OPENAI_BASE_URL };
}

function keeping<T extends object>(values: T, keep: (key: string) => boolean): Partial<T> {
  return Object.fromEntries(Object.entries(values).filter(([key]) => keep(key))) as Partial<T>;
}

/** Items that are maps are compared by their content, so that giving one again does not double it. */
function union(below: unknown[], above: unknown[]): unknown[] {
  return [...new Map([...below, ...above].map((item) => [JSON.stringify(item), item])).values()];
}

function isMap(value: unknown): value is object {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
