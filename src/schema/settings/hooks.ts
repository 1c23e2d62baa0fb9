import * as z from "zod";
import { setting } from "../setting.ts";
import { RULE } from "./permission.ts";

/** Loose, because these are Claude Code's files too, and hold what only it knows. */
const Handler = z
  .looseObject({
    type: z.string().default("command"),
    command: z.string().trim().min(1).optional(),
    args: z.array(z.string()).optional(),
    if: z.string().trim().regex(RULE, "expected TOOL or TOOL(PATTERN), such as Bash(git push *)").optional(),
    timeout: z.number({ error: "expected a number of seconds" }).positive().optional(),
    async: z.boolean().optional(),
    sandbox: z.boolean().optional(),
  })
  .refine(({ type, command }) => type !== "command" || command !== undefined, 'a hook needs a "command"');
export type Handler = z.output<typeof Handler>;

const Group = z.looseObject(
  {
    matcher: z
      .string()
      .refine(isPattern, "expected names such as Edit|Write, or a regular expression")
      .optional(),
    hooks: z.array(Handler, { error: 'expected a list such as [{ "command": "npm run lint" }]' }),
  },
  { error: 'expected an entry such as { "matcher": "Bash", "hooks": [{ "command": "./guard.sh" }] }' },
);

/** What stands under one event. */
export const Groups = z.array(Group, { error: "expected a list of entries, each with its hooks" });

export const hookSettings = {
  hooks: setting(z.record(z.string(), Groups), {
    help: "by event, the commands that run then",
    see: "hooks.md",
  }),
};

function isPattern(text: string): boolean {
  try {
    return text === "*" || Boolean(new RegExp(text));
  } catch {
    return false;
  }
}
