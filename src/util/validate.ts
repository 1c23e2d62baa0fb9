import * as z from "zod";
import { UsageError } from "./errors.ts";
import { keysAt, type Path } from "./schema-parts.ts";
import { suggest } from "./suggest.ts";

/** Parses a user's value. `locate` names the place of each mistake: a file and line, or a flag. */
export function validate<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  locate: (path: Path) => string = (path) => path.join("."),
): z.output<Schema> {
  // For one small value, compiling a parser costs more than it saves.
  const result = schema.safeParse(value, { jitless: true, error: (issue) => inPlainWords(schema, issue) });
  if (result.success) return result.data;
  const lines = result.error.issues.flatMap((issue) =>
    issue.code === "unrecognized_keys"
      ? issue.keys.map((key) => {
          const known = keysAt(schema, issue.path);
          return `${locate([...issue.path, key])}: unknown key. ${suggest(key, known)}`;
        })
      : `${locate(issue.path)}: ${issue.message.replace(/^Invalid (input|option): /, "")}`,
  );
  throw new UsageError(lines.join("\n"));
}

/** For the mistakes of which zod would speak in terms of types. A schema's own message comes first. */
function inPlainWords(schema: z.ZodType, issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === "invalid_value" && issue.values.length > 1)
    return `expected one of ${issue.values.join(", ")}`;
  if (issue.code !== "invalid_type") return undefined;
  if (issue.expected === "boolean") return "expected true or false";
  const keys = issue.expected === "object" ? keysAt(schema, issue.path ?? []) : [];
  return keys.length > 0
    ? `expected "key: value", with keys such as ${keys.slice(0, 5).join(", ")}`
    : undefined;
}

/** A list that may be written as its single item. */
export function listOf<Item extends z.ZodType>(item: Item) {
  return z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(item));
}
