import * as z from "zod";
import { event } from "./envelope.ts";

const call = { thread: z.string(), call: z.string() };

export const toolEvents = [
  /** `output` is the id under which the whole result is stored. */
  event("tool.started", { ...call, name: z.string(), summary: z.string(), output: z.string() }),
  /** Recorded before a file tool writes, so that a resume can tell by the hash whether it did. */
  event("file.writing", { ...call, path: z.string(), hash: z.string() }),
  event("tool.finished", {
    ...call,
    name: z.string(),
    ok: z.boolean(),
    text: z.string(),
    output: z.string(),
  }),
] as const;
