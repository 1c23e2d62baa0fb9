import * as z from "zod";
import { keeping, layered } from "../../schema/settings/layers.ts";
import { Settings } from "../../schema/settings/schema.ts";
import type { FileSettings } from "../../schema/settings/unstored.ts";
import { validate } from "../../util/validate.ts";
import { readProjectFile, readUserFile } from "./file.ts";
import { keysNeedingTrust } from "./harmless.ts";
import { trustOf } from "./trust.ts";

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
