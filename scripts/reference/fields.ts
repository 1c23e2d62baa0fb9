// Tables of the fields of zod objects, with the text of their `describe`.

import * as z from "zod";
import { code, table } from "./markdown.ts";

type Schema = z.core.$ZodType;
type Field = [name: string, schema: Schema];

/** The schema, and those that it wraps: without `optional`, a default, a preprocess or a list around it. */
function layersOf(schema: Schema): Schema[] {
  if (schema instanceof z.ZodPipe)
    return [schema, ...layersOf(schema.in instanceof z.ZodTransform ? schema.out : schema.in)];
  const wrappers = [z.ZodOptional, z.ZodNullable, z.ZodDefault, z.ZodArray];
  return wrappers.some((type) => schema instanceof type)
    ? [schema, ...layersOf((schema as z.ZodOptional).unwrap())]
    : [schema];
}

export function fieldsOf(schema: Schema): Field[] {
  const inner = layersOf(schema).at(-1);
  return inner instanceof z.ZodObject ? Object.entries(inner.shape) : [];
}

function descriptionOf(schema: Schema): string | undefined {
  return layersOf(schema)
    .map((layer) => z.globalRegistry.get(layer)?.description)
    .find(Boolean);
}

/** The keys that have a description. */
export function keyTable(schema: Schema): string {
  return table(
    fieldsOf(schema).filter(([, part]) => descriptionOf(part)),
    { key: ([key]) => code(key), meaning: ([, part]) => descriptionOf(part) },
  );
}

/** In a sentence. `?` marks a field that may be absent, and `[]` a list. */
export function fieldList(fields: Field[], { nested = true } = {}): string {
  const parts = fields.map(([name, schema]) => {
    const layers = layersOf(schema);
    const inner = layers.at(-1);
    const list = layers.some((layer) => layer instanceof z.ZodArray) ? "[]" : "";
    const optional = z.safeParse(schema, undefined).success ? "?" : "";
    const notes = [
      descriptionOf(schema),
      inner instanceof z.ZodEnum && inner.options.map((option) => code(String(option))).join(", "),
      nested && fieldList(fieldsOf(schema)),
    ].filter(Boolean);
    return code(name + list + optional) + (notes.length > 0 ? ` (${notes.join(": ")})` : "");
  });
  return parts.join(", ");
}

/** A row for each object among these fields, at any depth. Fields of one name are taken to be of one type. */
export function objectTable(fields: Field[]): string {
  const objectsIn = (some: Field[]): Field[] =>
    some.flatMap((field) => (fieldsOf(field[1]).length > 0 ? [field, ...objectsIn(fieldsOf(field[1]))] : []));
  return table([...new Map(objectsIn(fields))], {
    object: ([name]) => code(name),
    fields: ([, schema]) => fieldList(fieldsOf(schema), { nested: false }),
  });
}
