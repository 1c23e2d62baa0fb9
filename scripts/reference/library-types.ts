import * as z from "zod";
import type { Declared } from "../../src/schema/setting.ts";
import { camel } from "../../src/util/format.ts";
import { Count, Dollars, Duration } from "../../src/util/quantities.ts";

export function libraryTypes(settings: Declared[]): string {
  const members = settings.map(
    ({ key, help, schema }) => `  /** ${help} */\n  ${camel(key)}?: ${typeOf(schema)};\n`,
  );
  return `// Written by \`npm run reference\` from the declarations in src/schema/. Do not edit.

type List<Item> = Item | readonly Item[];

export interface SettingOptions {
${members.join("")}}
`;
}

/** What a program may give for `schema`, in TypeScript. */
function typeOf(schema: z.core.$ZodType): string {
  if (schema === Duration) return "string";
  if (schema === Count || schema === Dollars) return "number | string";
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault) return typeOf(schema.unwrap());
  if (schema instanceof z.ZodPipe)
    return typeOf(schema.in instanceof z.ZodTransform ? schema.out : schema.in);
  if (schema instanceof z.ZodArray) return `List<${typeOf(schema.element)}>`;
  if (schema instanceof z.ZodEnum) return schema.options.map((option) => JSON.stringify(option)).join(" | ");
  if (schema instanceof z.ZodUnion) return schema.options.map(typeOf).join(" | ");
  if (schema instanceof z.ZodRecord) return `Record<string, ${typeOf(schema.valueType)}>`;
  if (!(schema instanceof z.ZodObject)) return schema._zod.def.type;
  const members = Object.entries(schema.shape).map(
    ([key, part]) => `${key}${part.safeParse(undefined).success ? "?" : ""}: ${typeOf(part)}`,
  );
  return `{ ${members.join("; ")} }`;
}
