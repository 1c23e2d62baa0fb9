import * as z from "zod";

export const JOURNAL_VERSION = 2;

const envelope = {
  v: z.literal(JOURNAL_VERSION),
  seq: z.number(),
  time: z.string(),
  run: z.string(),
  /** Seconds charged to the run so far, over all of its processes. */
  elapsed: z.number(),
  /** With several attempts, the one whose event this is. */
  attempt: z.number().optional(),
};
export type Envelope = z.infer<z.ZodObject<typeof envelope>>;

export function event<Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) {
  return z.object({ ...envelope, type: z.literal(type), ...shape });
}
