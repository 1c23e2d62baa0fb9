import * as z from "zod";
import { listOf } from "../../util/validate.ts";
import { setting } from "../setting.ts";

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
  mode: setting(z.enum(MODES), {
    help: "`read-only`, `ask`, `auto-edit` (asks for commands) or `auto`",
    default: "`auto`",
    see: "safety.md#modes-and-rules",
    flag: { group: "Permission", value: "<mode>" },
  }),
  allow: setting(Rules, {
    help: "let calls through, such as `'bash(npm test)'`",
    see: "reference/permissions.md#rules",
    flag: { group: "Permission", value: "<rule>" },
  }),
  deny: setting(Rules, {
    help: "refuse calls, such as `'read(.env)'`",
    see: "reference/permissions.md#rules",
    flag: { group: "Permission", value: "<rule>" },
  }),
  memory: setting(z.boolean(), {
    help: "read the project's memory, and save lessons",
    default: "`true`",
    see: "reference/extensions.md#memory",
    flag: { group: "Permission", off: "neither read the project's memory nor save lessons" },
  }),
};
