import { fileURLToPath } from "node:url";
import * as acp from "@agentclientprotocol/sdk";
import type { McpServer } from "../../schema/settings/mcp.ts";
import { fenced } from "./prose.ts";

/** A prompt as a person would have typed it. An attached file is named in its place, and quoted at the end. */
export function textOf(blocks: readonly acp.ContentBlock[]): string {
  const typed = blocks.map(mentionOf).reduce(joined, "");
  // What follows a command is its argument.
  if (typed.trimStart().startsWith("/") && blocks[0]?.type === "text") return typed;
  const quoted = blocks.flatMap((block) =>
    block.type === "resource" && "text" in block.resource
      ? `${nameOf(block.resource.uri)}:\n${fenced(block.resource.text)}`
      : [],
  );
  return [typed, ...quoted].join("\n\n");
}

/** The editor's own MCP servers, as a settings file would give them. */
export function serversOf(servers: readonly acp.McpServer[]): Record<string, McpServer> {
  const byName = (pairs: { name: string; value: string }[]): Record<string, string> =>
    Object.fromEntries(pairs.map(({ name, value }) => [name, value]));
  return Object.fromEntries(
    servers.map((server) => [
      server.name,
      "url" in server
        ? { type: server.type, url: server.url, headers: byName(server.headers), args: [], env: {} }
        : { command: server.command, args: server.args, env: byName(server.env), headers: {} },
    ]),
  );
}

function mentionOf(block: acp.ContentBlock): string {
  if (block.type === "text") return block.text;
  if (block.type === "resource_link") return nameOf(block.uri);
  if (block.type === "resource") return nameOf(block.resource.uri);
  throw acp.RequestError.invalidParams(undefined, `untildone takes text and files, but no ${block.type}.`);
}

function joined(text: string, next: string): string {
  return /\S$/.test(text) && /^[^\s,.;:?!)]/.test(next) ? `${text} ${next}` : text + next;
}

/** The fragment holds the lines of a selection. */
function nameOf(uri: string): string {
  try {
    return fileURLToPath(uri) + new URL(uri).hash;
  } catch {
    return uri;
  }
}
