import * as z from "zod";
import { event } from "./envelope.ts";

export const snapshotEvents = [
  event("snapshot.taken", { tree: z.string(), why: z.enum(["start", "verify", "end", "resume", "restore"]) }),
  /** `from` holds the files as they were, and `tree` is what they become. */
  event("restore.started", { tree: z.string(), from: z.string(), by: z.enum(["user", "untildone"]) }),
  event("restore.finished", { tree: z.string() }),
] as const;
