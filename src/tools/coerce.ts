import * as z from "zod";

/** As much of a JSON Schema as says which types a value may have. What we cannot read allows any. */
const Schema = z
  .object({
    type: z.union([z.string().transform((type) => [type]), z.array(z.string())]),
    properties: z.record(z.string(), z.unknown()),
    items: z.unknown(),
    anyOf: z.array(z.unknown()),
    oneOf: z.array(z.unknown()),
    $ref: z.string(),
  })
  .partial()
  .catch({});
type Schema = z.infer<typeof Schema>;

const MAX_REFERENCES = 8;

/**
 * Gives a call's arguments the types that their JSON Schema wants, where that has only one meaning: a number, flag or
 * list in quotes, a number for a string, and null for an argument left out. `dropsNull` leaves out every null argument.
 */
export function coerce(value: unknown, root: unknown, { dropsNull = false } = {}): unknown {
  const choicesOf = (node: unknown, depth = 0): Schema[] => {
    const schema = Schema.parse(node);
    const inner = schema.$ref === undefined ? (schema.anyOf ?? schema.oneOf) : [pointedAt(root, schema.$ref)];
    return inner && depth < MAX_REFERENCES ? inner.flatMap((each) => choicesOf(each, depth + 1)) : [schema];
  };
  const fit = (given: unknown, node: unknown): unknown => {
    const choices = choicesOf(node);
    const readings = [given, unquoted(given), ...(Number.isSafeInteger(given) ? [String(given)] : [])];
    const typed = readings.find((reading) => choices.some((schema) => allows(schema, reading))) ?? given;
    const [schema, ...others] = choices.filter((choice) => allows(choice, typed));
    if (!schema || others.length > 0 || typeof typed !== "object" || typed === null) return typed;
    if (Array.isArray(typed)) return typed.map((item) => fit(item, schema.items));
    const entries = Object.entries(typed).flatMap(([name, item]) => {
      const property = schema.properties?.[name];
      const takesNull =
        !(dropsNull && node === root) && choicesOf(property).some((each) => allows(each, null));
      return item === null && !takesNull ? [] : [[name, fit(item, property)]];
    });
    return Object.fromEntries(entries);
  };
  return fit(value, root);
}

export function unquoted(value: unknown): unknown {
  try {
    return typeof value === "string" ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

function allows({ type }: Schema, value: unknown): boolean {
  const kind = value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
  return !type || type.includes(kind) || (type.includes("integer") && Number.isSafeInteger(value));
}

function pointedAt(root: unknown, reference: string): unknown {
  const steps = reference.startsWith("#") ? reference.split("/").slice(1) : [""];
  return steps.reduce<unknown>((node, step) => Object(node)[step], root);
}
