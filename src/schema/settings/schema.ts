import * as z from "zod";
import { agentSettings } from "./agent.ts";
import { gitSettings } from "./git.ts";
import { modelSettings } from "./model.ts";
import { permissionSettings } from "./permission.ts";
import { sandboxSettings } from "./sandbox.ts";

/** What a run is started with, and stores. Each key is an option of the library, and nearly each a flag. */
export const Settings = z
  .strictObject({
    ...modelSettings,
    ...agentSettings,
    ...permissionSettings,
    ...sandboxSettings,
    ...gitSettings,
    yes: z.boolean(),
    memory: z.boolean(),
    progress: z.string().min(1),
  })
  .partial();
export type Settings = z.output<typeof Settings>;
