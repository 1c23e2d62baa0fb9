import * as z from "zod";
import { modelSettings } from "./model.ts";

/** What a run is started with, and stores. Each key is also a flag and an option of the library. */
export const Settings = z
  .strictObject({
    ...modelSettings,
    progress: z.string().min(1),
  })
  .partial();
export type Settings = z.output<typeof Settings>;
