import * as z from "zod";
import { BudgetSpec } from "../goal/spec.ts";
import { setting } from "../setting.ts";
import { hookSettings } from "./hooks.ts";
import { mcpSettings } from "./mcp.ts";
import { modelFileSettings } from "./model.ts";
import { Settings } from "./schema.ts";

/**
 * The keys that only a settings file takes. They are never stored with a run, so they may
 * hold a secret, and each process reads them anew through `userSettings`.
 */
export const unstoredSettings = {
  ...modelFileSettings,
  notify: setting(z.string({ error: "expected a command, such as notify-send untildone" }).trim().min(1), {
    help: "a command that runs when a run ends or needs a person, and gets the event on standard input",
  }),
  ...hookSettings,
  ...mcpSettings,
};

/** What a settings file may say. */
export const FileSettings = z.strictObject({
  ...Settings.shape,
  budget: BudgetSpec.optional(),
  ...unstoredSettings,
});
export type FileSettings = z.output<typeof FileSettings>;
