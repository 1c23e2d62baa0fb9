import * as z from "zod";
import type { ToolSpec } from "../model/model.ts";
import type { ToolCall } from "../schema/events/conversation.ts";
import { messageOf } from "../util/errors.ts";
import { suggest } from "../util/suggest.ts";
import { coerce, unquoted } from "./coerce.ts";
import { likelyMeant } from "./likely-meant.ts";
import type { Tool } from "./tool.ts";

export type ParsedCall = { tool: Tool; input: unknown; ignored?: string[] } | { mistake: string };

const Shape = z.object({
  properties: z.record(z.string(), z.object({ type: z.unknown().optional() }).catch({})).default({}),
  required: z.array(z.string()).default([]),
});
type Shape = z.infer<typeof Shape>;

const Arguments = z.record(z.string(), z.unknown());

const COMMENTARY = /descr|explan|reason|justif|comment|thought|purpose|summary|title|intent|^(why|notes?)$/i;

/** The tool that a call names and its input, or what the model must change to make the call right. */
export function parseCall(tools: readonly Tool[], call: ToolCall): ParsedCall {
  const tool = tools.find(({ name }) => name === call.name);
  if (!tool) {
    const names = tools.map(({ name }) => name);
    const meant = likelyMeant(call.name, names) ?? call.name;
    return { mistake: `There is no tool called "${call.name}". ${suggest(meant, names)}` };
  }
  let json: unknown;
  try {
    json = JSON.parse(call.arguments.trim() || "{}");
  } catch (error) {
    return mistakeIn(tool, [`They are not valid JSON (${messageOf(error)}).`]);
  }
  // A tool that brings its own JSON Schema checks nothing here, so its arguments are always given their types.
  const asSent = tool.parameters ? undefined : tool.schema.safeParse(json);
  if (asSent?.success) return { tool, input: asSent.data };

  const given = Arguments.safeParse(unquoted(json)).data;
  if (!given) return mistakeIn(tool, ["They must be one JSON object."]);
  const { parameters } = specOf(tool);
  const typed = Arguments.parse(coerce(given, parameters, { dropsNull: !tool.parameters }));
  const { success, data, error } = tool.schema.safeParse(typed);
  if (success) return { tool, input: data };

  const shape = Shape.parse(parameters);
  const unused = Object.keys(shape.properties).filter((name) => !(name in typed));
  const ignored = unknownKeys(error).filter((key) => isCommentary(key, typed[key], unused));
  const rest = Object.fromEntries(Object.entries(typed).filter(([key]) => !ignored.includes(key)));
  const without = tool.schema.safeParse(rest);
  return without.success ? { tool, input: without.data, ignored } : mistakeIn(tool, explain(error, unused));
}

export function specOf({ name, description, schema, parameters: given }: Tool): ToolSpec {
  if (given) return { name, description, parameters: given };
  const { $schema, ...parameters } = z.toJSONSchema(schema, {
    io: "input",
    // Bounds cost tokens in every request, and a call that breaks one is told so anyway.
    // Worse, llama.cpp unrolls a length into its grammar, and drops the whole grammar if that is too long.
    override: ({ jsonSchema }) => {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minLength === 1) delete jsonSchema.minLength;
      delete jsonSchema.maxLength;
      delete jsonSchema.maxItems;
    },
  });
  return { name, description, parameters };
}

function shapeOf(tool: Tool): Shape {
  return Shape.parse(specOf(tool).parameters);
}

/** An extra argument that only tells a reader about the call. One such as `cwd` or `append` would change its meaning. */
function isCommentary(key: string, value: unknown, unused: readonly string[]): boolean {
  if (typeof value !== "string" || likelyMeant(key, unused)) return false;
  return COMMENTARY.test(key) || /^(\p{L}[\p{L},']* ){2,}[^\n]*$/u.test(value);
}

function unknownKeys({ issues }: z.ZodError): string[] {
  return issues.flatMap((issue) =>
    issue.code === "unrecognized_keys" && issue.path.length === 0 ? issue.keys : [],
  );
}

function explain(error: z.ZodError, unused: readonly string[]): string[] {
  const unknown = unknownKeys(error);
  const renamed = unknown.map((key) => likelyMeant(key, unused));
  const others = error.issues.flatMap(({ code, path, message }) => {
    const place = path.join(".");
    if (renamed.includes(place) || (place === "" && code === "unrecognized_keys")) return [];
    if (unused.includes(place)) return `"${place}" is missing.`;
    return `${place && `"${place}": `}${message.replace(/^Invalid (input|option): /, "")}.`;
  });
  return [
    ...unknown.map((key, at) =>
      renamed[at] ? `Write "${renamed[at]}", not "${key}".` : `Leave out "${key}".`,
    ),
    ...others,
  ];
}

function mistakeIn(tool: Tool, problems: string[]): ParsedCall {
  const { properties, required } = shapeOf(tool);
  const names = Object.keys(properties).map((name) =>
    required.includes(name) ? name : `${name} (optional)`,
  );
  const takes = `Call ${tool.name} again. It takes: ${names.join(", ") || "no arguments"}.`;
  return { mistake: ["Bad arguments, so nothing was run.", ...problems, takes].join("\n") };
}
