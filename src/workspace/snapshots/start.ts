import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { syncFolder, writeAtomically } from "../../util/atomic-file.ts";
import { unlessMissing } from "../../util/errors.ts";
import { refuseNewer } from "../../util/format-version.ts";

/** Of the whole store. */
const VERSION = 1;

const ByFolder = <Value extends z.ZodType>(value: Value): z.ZodRecord<z.ZodString, Value> =>
  z.record(z.string(), value);

/** What was true of the workspace at the first snapshot, and stays in force. Folders end in "/". */
const Start = z.object({
  v: z.literal(VERSION),
  umask: z.number(),
  /** Where the repository around the workspace kept its HEAD and settings. */
  gitDir: z.string().optional(),
  /** The way down to the workspace from the top of the repository around it. */
  prefix: z.string(),
  /** The ignore files that apply from outside the workspace, as folder and text. */
  outerRules: z.array(z.tuple([z.string(), z.string()])),
  /** The text of each `.gitignore`. */
  rules: ByFolder(z.string()),
  /** Nested repositories, which begin anew with their own excludes. */
  nested: ByFolder(z.string()),
  ignored: z.array(z.string()),
  tooLarge: z.array(z.string()),
  /** Files and folders, ignored or not, that we may not read. */
  unreadable: z.array(z.string()).optional(),
  /** The modes of folders that were empty, or had an unusual one. A restore leaves these standing. */
  folders: ByFolder(z.number()),
});
export type Start = z.infer<typeof Start>;

export function readStart(store: string): Start | undefined {
  const text = unlessMissing(() => readFileSync(join(store, "start.json"), "utf8"));
  if (text === undefined) return undefined;
  const json = JSON.parse(text);
  refuseNewer(store, "snapshot", json?.v, VERSION);
  return Start.parse(json);
}

export function writeStart(store: string, start: Start): void {
  writeAtomically(join(store, "start.json"), JSON.stringify(start));
  syncFolder(store);
}
