import type { Tool as McpTool } from "@modelcontextprotocol/sdk/types.js";
import { maskSecrets } from "../../util/masking.ts";

const MAX_DESCRIPTION = 2000;

type Schema = Record<string, unknown>;

/** What a run keeps of a server's tool. This is a stored format. */
export interface Listed {
  name: string;
  description: string;
  parameters: Schema;
  readOnly: boolean;
}

/** In the order of their names, whatever the server's. One that runs only as a task of the server's cannot be called. */
export function listedOf(tools: readonly McpTool[]): Listed[] {
  const callable = tools.filter(({ execution }) => execution?.taskSupport !== "required");
  return [...new Map(callable.map((tool) => [tool.name, tool])).values()]
    .sort((one, other) => (one.name < other.name ? -1 : 1))
    .map(({ name, title, description, inputSchema, annotations }) => ({
      name,
      description: [...maskSecrets(description || title || name)].slice(0, MAX_DESCRIPTION).join(""),
      parameters: withItems(plainObject(inputSchema)) as Schema,
      readOnly: annotations?.readOnlyHint === true,
    }));
}

/** Providers refuse a whole request over one tool whose schema is a choice at the top. The server still checks it. */
function plainObject({ $schema: _, anyOf, oneOf, allOf, ...schema }: Schema): Schema {
  const parts = [anyOf, oneOf, allOf, schema].flat() as (Schema | undefined)[];
  return { ...schema, properties: Object.assign({}, ...parts.map((part) => part?.properties)) };
}

/** Or over a list that does not say what it holds. */
function withItems(node: unknown): unknown {
  if (typeof node === "string") return maskSecrets(node);
  if (Array.isArray(node)) return node.map(withItems);
  if (typeof node !== "object" || node === null) return node;
  const copy = Object.fromEntries(Object.entries(node).map(([key, value]) => [key, withItems(value)]));
  return copy.type === "array" ? { items: {}, ...copy } : copy;
}
