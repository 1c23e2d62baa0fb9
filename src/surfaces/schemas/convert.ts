import * as z from "zod";

type JsonSchema = z.core.JSONSchema.BaseSchema;

const SAMPLES = { string: "text", number: 1, boolean: true };

/** What `schema` takes, as a JSON Schema. */
export function jsonSchemaOf(schema: z.ZodType, title: string): JsonSchema {
  const { $schema, ...rest } = z.toJSONSchema(schema, {
    io: "input",
    override({ zodSchema, jsonSchema }) {
      if (zodSchema instanceof z.ZodPipe && zodSchema.in instanceof z.ZodTransform)
        allowShortForms(zodSchema, jsonSchema);
    },
  });
  return { $schema, title, ...rest };
}

/**
 * A preprocess lets people write a list as its one item, a check as its command, or text unquoted. It is a
 * function, of which zod can say nothing, so zod describes only the long form.
 */
function allowShortForms(schema: z.ZodPipe, json: JsonSchema): void {
  const { description, ...long } = json;
  const short =
    long.type === "array"
      ? [long.items as JsonSchema]
      : Object.entries(SAMPLES).flatMap(([type, sample]) =>
          type !== long.type && schema.safeParse(sample).success ? [{ type } as JsonSchema] : [],
        );
  for (const key of Object.keys(long)) delete json[key];
  Object.assign(json, { description, anyOf: [long, ...short] });
}
