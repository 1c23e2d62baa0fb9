import * as z from "zod";
import { UsageError } from "../../util/errors.ts";
import type { ToolDefinition } from "./types.ts";

/** A tool for the `tools` option, with its input typed from its schema. */
export function defineTool<Input>(definition: ToolDefinition<Input>): ToolDefinition<Input> {
  const { name, description, schema, run } = definition ?? {};
  if (typeof name !== "string" || !/^[\w-]{1,64}$/.test(name))
    throw new UsageError(`"${name}" cannot name a tool. Use up to 64 letters, digits, "_" and "-".`);
  if (typeof description !== "string" || typeof run !== "function")
    throw new UsageError(`The tool "${name}" needs a "description" and a "run" function.`);
  if (!describesObject(schema)) {
    throw new UsageError(
      `The "schema" of the tool "${name}" must be a z.object() of zod 4, with only what JSON can hold.`,
    );
  }
  return definition;
}

/** Providers take nothing else as a tool's arguments. */
function describesObject(schema: z.ZodType): boolean {
  try {
    return z.toJSONSchema(schema, { io: "input" }).type === "object";
  } catch {
    return false;
  }
}
