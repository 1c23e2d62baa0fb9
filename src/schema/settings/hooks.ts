import * as z from "zod";
import { setting } from "../setting.ts";
import { RULE } from "./permission.ts";

/** Loose, because these are Claude Code's files too, and hold what only it knows. */
const Handler = z
  .looseObject({
    type: z.string().default("command"),
    command: z
      .string()
      .trim()
      .min(1)
      .optional()
      .describe(
        "a line for bash, run in the workspace with `CLAUDE_PROJECT_DIR`, and in a plugin `CLAUDE_PLUGIN_ROOT`",
      ),
    args: z.array(z.string()).optional().describe("makes `command` a program, with these arguments"),
    if: z
      .string()
      .trim()
      .regex(RULE, "expected TOOL or TOOL(PATTERN), such as Bash(git push *)")
      .optional()
      .describe("only for calls that fit this rule, such as `Bash(git commit *)`"),
    timeout: z
      .number({ error: "expected a number of seconds" })
      .positive()
      .optional()
      .describe("in seconds; by default 600, or 10 for `SessionEnd`"),
    async: z.boolean().optional().describe("it cannot block, but is still waited for"),
    sandbox: z.boolean().optional().describe("`false` runs it outside the sandbox"),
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
    help: "your commands to run, by event",
    see: "reference/hooks.md",
  }),
};

function isPattern(text: string): boolean {
  try {
    return text === "*" || Boolean(new RegExp(text));
  } catch {
    return false;
  }
}
