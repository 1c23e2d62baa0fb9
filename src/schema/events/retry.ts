import * as z from "zod";

/** A part of a request that it can do without, and that some servers refuse. */
export const OptionalPart = z.enum([
  "reasoning",
  "images",
  "repeated-roles",
  "system-role",
  "usage",
  "caching",
  "effort",
  "replies-over-32k",
  "replies-over-8k",
]);
export type OptionalPart = z.infer<typeof OptionalPart>;

/** How the next try of a refused request differs from it. The thread itself changes only if that try works. */
export const Retry = z.object({
  change: z.enum(["none", "shrink", "drop-reply", "fresh-context"]),
  without: z.array(OptionalPart),
});
export type Retry = z.infer<typeof Retry>;
