import * as z from "zod";
import { setting } from "../setting.ts";

const Texts = z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]).transform(String));

/** Loose, because `.mcp.json` is shared with other programs, and holds what only they know. */
export const McpServer = z
  .looseObject({
    type: z.string().optional(),
    command: z.string().trim().min(1).optional().describe("a program to start, with `args`, `env` and `cwd`"),
    args: z.array(z.union([z.string(), z.number()]).transform(String)).default([]),
    env: Texts.default({}),
    cwd: z.string().optional(),
    url: z.string().trim().min(1).optional().describe("a server that speaks streamable HTTP, with `headers`"),
    headers: Texts.default({}),
    timeout_s: z.number().positive().optional().describe("seconds for each call; by default, 600"),
    sandbox: z.boolean().optional().describe("`false` starts the program outside the sandbox"),
    disabled: z.boolean().optional().describe("`true` leaves the server out"),
  })
  .refine(
    ({ command, url }) => (command === undefined) !== (url === undefined),
    'a server needs either a "command" or a "url"',
  );
export type McpServer = z.output<typeof McpServer>;

export const mcpSettings = {
  mcp_servers: setting(z.record(z.string(), McpServer), {
    help: "MCP servers by name, each with a `command` or a `url`",
    see: "reference/extensions.md#mcp-servers",
  }),
};
