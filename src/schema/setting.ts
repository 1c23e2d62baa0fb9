import * as z from "zod";

/** The headings under which `--help` lists flags. A command takes the flags of whole groups. */
export type FlagGroup = "Checks" | "Model" | "Permission" | "Sandbox" | "Files and git";

export interface FlagInfo {
  group: FlagGroup;
  /** What it takes, such as `<name>`. A switch takes nothing. The flag of a list may be repeated. */
  value?: string;
  /** Gives a switch its `--no-` form, with this help. */
  off?: string;
  /** The commands that take its group, and not this flag. */
  except?: string[];
}

export interface SettingInfo {
  /** One line of Markdown, for `--help`, the docs, the JSON Schemas and the library's types. */
  help: string;
  /** In words. The code that reads the setting applies it. */
  default?: string;
  /** The page that says more, by its path from docs/. */
  see?: string;
  /** The flag is named after the key: `base_url` is `--base-url`. */
  flag?: FlagInfo;
  /** A batch's job may give this run setting. It may give every goal setting. */
  perJob?: boolean;
}

const declared = z.registry<SettingInfo>();

/** Declares an optional key of a goal file or of the settings. CONTRIBUTING.md says what follows from it. */
export function setting<Schema extends z.ZodType>(schema: Schema, info: SettingInfo): z.ZodOptional<Schema> {
  const optional = schema.optional().describe(info.help);
  declared.add(optional, info);
  return optional;
}

export interface Declared extends SettingInfo {
  key: string;
  schema: z.ZodType;
}

/** The keys of `shape` that `setting` declared, in order. */
export function declaredIn(shape: Record<string, z.ZodType>): Declared[] {
  return Object.entries(shape).flatMap(([key, schema]) => {
    const info = declared.get(schema);
    return info ? [{ key, schema, ...info }] : [];
  });
}

export function flagName(key: string): string {
  return `--${key.replaceAll("_", "-")}`;
}
