import * as z from "zod";
import { validate } from "../validate.ts";
import { Settings } from "./schema.ts";

/** The settings of a new run: what was given, over the environment. */
export async function loadSettings(_workspace: string, given: Settings): Promise<Settings> {
  return { ...fromEnvironment(), ...withoutUndefined(given) };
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
  return withoutUndefined({ model: found.UNTILDONE_MODEL, base_url: found.OPENAI_BASE_URL });
}

/** For layering with a spread, where an undefined value would hide the one below it. */
export function withoutUndefined<T extends object>(values: T): Partial<T> {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined)) as Partial<T>;
}
