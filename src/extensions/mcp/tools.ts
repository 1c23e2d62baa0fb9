import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/sdk/types.js";
import * as z from "zod";
import { type Image, pictureIn } from "../../tools/images.ts";
import { type Tool, type ToolResult, tool } from "../../tools/tool.ts";
import { messageOf } from "../../util/errors.ts";
import type { Listed } from "./listing.ts";

const MAX_NAME = 64;
const HASH_LENGTH = 8;
const MAX_IMAGES = 3;

/** The server checks the arguments against its own schema, and its complaint goes to the model. */
const Arguments = z.record(z.string(), z.unknown());

type Call = (name: string, input: Record<string, unknown>, signal: AbortSignal) => Promise<CallToolResult>;

/** A server's tool as one of ours. Unless it says that it only reads, it is permitted like a command. */
export function toolOf(server: string, listed: Listed, call: Call, taken: Set<string>): Tool {
  const name = safeName(server, listed.name, taken);
  taken.add(name);
  return tool({
    name,
    description: listed.description,
    parameters: listed.parameters,
    schema: Arguments,
    effect: listed.readOnly ? "read" : "command",
    summarize: (input) => (Object.keys(input).length > 0 ? JSON.stringify(input) : ""),
    run: (input, { signal }) =>
      call(listed.name, input, signal).then(resultOf, (error) => {
        throw new Error(`The MCP server "${server}" failed: ${messageOf(error)}`);
      }),
  });
}

/** Claude Code's `mcp__SERVER__TOOL`, so that its rules and matchers hold, in the form that every provider takes. */
export function safeName(server: string, name: string, taken: ReadonlySet<string>): string {
  const plain = `mcp__${server}__${name}`.replace(/[^\w-]/g, "_");
  if (plain.length <= MAX_NAME && !taken.has(plain)) return plain;
  const hash = createHash("sha256")
    .update(JSON.stringify([server, name]))
    .digest("hex");
  return `${plain.slice(0, MAX_NAME - HASH_LENGTH - 1)}_${hash.slice(0, HASH_LENGTH)}`;
}

function resultOf({ content, structuredContent, isError }: CallToolResult): ToolResult {
  const images: Image[] = [];
  const parts = content.map((block) => textOf(block, images));
  if (structuredContent && !parts.some((text) => isJsonOf(text, structuredContent)))
    parts.push(JSON.stringify(structuredContent));
  return {
    ok: !isError,
    ...(images.length > 0 && { images }),
    text: parts.join("\n") || (isError ? "It failed, and did not say why." : "It gave no output."),
  };
}

/** Many servers repeat their data as text, and the model need not read it twice. */
function isJsonOf(text: string, data: unknown): boolean {
  try {
    return isDeepStrictEqual(JSON.parse(text), data);
  } catch {
    return false;
  }
}

/** Adds the block to `images` if it is one that can be shown. */
function textOf(block: ContentBlock, images: Image[]): string {
  switch (block.type) {
    case "text":
      return block.text;
    case "resource_link":
      return `[A link to ${block.uri}: ${block.description ?? block.name}]`;
    case "resource": {
      const { resource } = block;
      return "text" in resource
        ? `[${resource.uri}]\n${resource.text}`
        : describe(resource.uri, resource.blob, images);
    }
    default:
      return describe(block.mimeType, block.data, images);
  }
}

function describe(what: string, base64: string, images: Image[]): string {
  const data = Buffer.from(base64, "base64");
  const picture = pictureIn(data);
  if (!picture) return `[Not shown, because it is not text: ${what}, ${data.length} bytes]`;
  if (images.length === MAX_IMAGES)
    return `[A ${picture.text}. It is not shown: a result may hold ${MAX_IMAGES}.]`;
  if (picture.image) images.push(picture.image);
  return `[A ${picture.text}.]`;
}
