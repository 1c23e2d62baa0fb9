import * as z from "zod";

export type Path = readonly PropertyKey[];

/** What `schema` takes at `path`, without its wrappers. A pipe gives both of its ends. */
export function partsAt(schema: z.core.$ZodType | undefined, path: Path): z.core.$ZodType[] {
  if (schema instanceof z.ZodPipe) return [...partsAt(schema.in, path), ...partsAt(schema.out, path)];
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault)
    return partsAt(schema.unwrap(), path);
  const [key, ...rest] = path;
  if (key === undefined) return schema ? [schema] : [];
  if (schema instanceof z.ZodObject) return partsAt(schema.shape[String(key)], rest);
  if (schema instanceof z.ZodArray) return partsAt(schema.element, rest);
  return schema instanceof z.ZodRecord ? partsAt(schema.valueType, rest) : [];
}

/** The keys that `schema` takes in the object at `path`. */
export function keysAt(schema: z.core.$ZodType, path: Path): string[] {
  return partsAt(schema, path).flatMap((part) =>
    part instanceof z.ZodObject ? Object.keys(part.shape) : [],
  );
}

/** The only values that `schema` takes at `path`, where it takes only a few. */
export function choicesAt(schema: z.core.$ZodType, path: Path): unknown[] {
  return partsAt(schema, path).flatMap((part): unknown[] => {
    if (part instanceof z.ZodEnum) return part.options;
    return part instanceof z.ZodBoolean ? [true, false] : [];
  });
}

export function takesListAt(schema: z.core.$ZodType, path: Path): boolean {
  return partsAt(schema, path).some((part) => part instanceof z.ZodArray);
}
