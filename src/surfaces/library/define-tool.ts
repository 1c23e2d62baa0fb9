import type * as z from "zod";
import { UsageError } from "../../config/errors.ts";
import { untilAborted } from "../../process/until-aborted.ts";
import type { Tool } from "../../tools/tool.ts";

export interface ToolDefinition<Input = unknown> {
  name: string;
  description: string;
  /** A zod object schema of the arguments. */
  schema: z.ZodType<Input>;
  /** True if it changes nothing, so that it may be used while planning. */
  readOnly?: boolean;
  /** What it gives goes to the model: text as it is, anything else as JSON. Throw to report a failure. */
  run(input: Input, context: { cwd: string; signal: AbortSignal }): unknown;
}

/** A tool for the `tools` option, with its input typed from its schema. */
export function defineTool<Input>(definition: ToolDefinition<Input>): ToolDefinition<Input> {
  if (!/^[\w-]{1,64}$/.test(definition.name)) {
    throw new UsageError(
      `"${definition.name}" cannot name a tool. Use up to 64 letters, digits, "_" and "-".`,
    );
  }
  if (typeof definition.schema?.safeParse !== "function" || typeof definition.run !== "function") {
    throw new UsageError(`The tool "${definition.name}" needs a zod "schema" and a "run" function.`);
  }
  return definition;
}

export function toTool(definition: ToolDefinition): Tool {
  const { name, description, schema, readOnly } = definition;
  return {
    name,
    description,
    schema,
    effect: readOnly ? "read" : "command",
    summarize: (input) => JSON.stringify(input),
    async run(input, { workspace, signal }) {
      const result = await untilAborted(
        async () => definition.run(input, { cwd: workspace, signal }),
        signal,
      );
      return typeof result === "string" ? result : (JSON.stringify(result) ?? "Done.");
    },
  };
}
