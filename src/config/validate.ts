import * as z from "zod";
import { UsageError } from "./errors.ts";
import { suggest } from "./suggest.ts";

type Path = readonly PropertyKey[];

/** Parses a user's value. `locate` names the place of each mistake: a file and line, or a flag. */
export function validate<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  locate: (path: Path) => string = (path) => path.join("."),
): z.output<Schema> {
  const result = schema.safeParse(value);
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

/** The keys that `schema` takes in the object at `path`. */
export function keysAt(schema: z.core.$ZodType | undefined, path: Path): string[] {
  const [key, ...rest] = path;
  if (schema instanceof z.ZodObject) {
    return key === undefined ? Object.keys(schema.shape) : keysAt(schema.shape[String(key)], rest);
  }
  if (schema instanceof z.ZodPipe) return [...keysAt(schema.in, path), ...keysAt(schema.out, path)];
  if (schema instanceof z.ZodArray) return key === undefined ? [] : keysAt(schema.element, rest);
  if (schema instanceof z.ZodRecord) return key === undefined ? [] : keysAt(schema.valueType, rest);
  const isWrapper = schema instanceof z.ZodOptional || schema instanceof z.ZodDefault;
  return isWrapper ? keysAt(schema.unwrap(), path) : [];
}

/** A list that may be written as its single item. */
export function listOf<Item extends z.ZodType>(item: Item) {
  return z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(item));
}
