import * as z from "zod";
import { messageOf } from "../config/errors.ts";
import { suggest } from "../config/suggest.ts";
import type { ToolCall } from "../events/conversation.ts";
import type { ToolSpec } from "../model/model.ts";
import type { Tool } from "./tool.ts";

export type ParsedCall = { tool: Tool; input: unknown } | { mistake: string };

/** The tool that a call names and its input, or what the model must change to make the call right. */
export function parseCall(tools: readonly Tool[], call: ToolCall): ParsedCall {
  const tool = tools.find(({ name }) => name === call.name);
  if (!tool) {
    return {
      mistake: `There is no tool called "${call.name}". ${suggest(
        call.name,
        tools.map(({ name }) => name),
      )}`,
    };
  }
  let json: unknown;
  try {
    json = JSON.parse(call.arguments.trim() || "{}");
  } catch (error) {
    return {
      mistake: `The arguments are not valid JSON (${messageOf(error)}), so nothing was run. Call ${tool.name} again.`,
    };
  }
  const parsed = tool.schema.safeParse(json);
  if (parsed.success) return { tool, input: parsed.data };
  const names = Object.keys(specOf(tool).parameters.properties ?? {});
  return {
    mistake: `Bad arguments, so nothing was run.\n${z.prettifyError(parsed.error)}\n${tool.name} takes: ${names.join(", ")}.`,
  };
}

export function specOf({ name, description, schema }: Tool): ToolSpec {
  const { $schema, ...parameters } = z.toJSONSchema(schema, {
    io: "input",
    // Bounds cost tokens in every request, and a call that breaks one is told so anyway.
    override: ({ jsonSchema }) => {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minLength === 1) delete jsonSchema.minLength;
    },
  });
  return { name, description, parameters };
}
