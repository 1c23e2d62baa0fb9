import * as z from "zod";
import { setting } from "../setting.ts";

const Texts = z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]).transform(String));

/** Loose, because `.mcp.json` is shared with other programs, and holds what only they know. */
export const McpServer = z
  .looseObject({
    type: z.string().optional(),
    command: z.string().trim().min(1).optional(),
    args: z.array(z.union([z.string(), z.number()]).transform(String)).default([]),
    env: Texts.default({}),
    cwd: z.string().optional(),
    url: z.string().trim().min(1).optional(),
    headers: Texts.default({}),
    timeout_s: z.number().positive().optional(),
    sandbox: z.boolean().optional(),
    disabled: z.boolean().optional(),
  })
  .refine(
    ({ command, url }) => (command === undefined) !== (url === undefined),
    'a server needs either a "command" or a "url"',
  );
export type McpServer = z.output<typeof McpServer>;

export const mcpSettings = {
  mcp_servers: setting(z.record(z.string(), McpServer), {
    help: "by name, a `command` or a `url`",
    see: "mcp.md",
  }),
};
