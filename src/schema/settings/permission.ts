import * as z from "zod";
import { listOf } from "../../util/validate.ts";

/** From the strictest to the loosest. */
export const MODES = ["read-only", "ask", "auto-edit", "auto"] as const;
export type Mode = (typeof MODES)[number];

/** `TOOL` or `TOOL(PATTERN)`. */
export const RULE = /^([\w*.-]+)(?:\((.+)\))?$/s;

const Rules = listOf(
  z.string().trim().regex(RULE, "expected TOOL or TOOL(PATTERN), such as bash(git push *) or write(docs/**)"),
);

/** Which calls run, which are asked about, and which are refused. */
export const permissionSettings = {
  mode: z.enum(MODES),
  allow: Rules,
  deny: Rules,
};
