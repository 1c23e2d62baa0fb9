import * as z from "zod";
import { event } from "./envelope.ts";

export const guidanceEvents = [
  /** `text` is what the prompt carries of the instruction `files`, the `skills` and the memory. */
  event("guidance.loaded", { text: z.string(), files: z.array(z.string()), skills: z.array(z.string()) }),
  /** The lessons that were new to the project's memory. */
  event("lessons.saved", { lessons: z.array(z.string()) }),
] as const;
