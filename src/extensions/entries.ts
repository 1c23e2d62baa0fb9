import { basename } from "node:path";
import * as z from "zod";
import type { Warn } from "../store/warn.ts";
import { parseYaml } from "../util/yaml/document.ts";
import type { Declaration } from "./declared.ts";
import { orWarn } from "./source.ts";

/** A plugin's manifest may name files here instead, and those are declarations of their own. */
function inline(part: unknown): unknown {
  return Object.assign({}, ...[part].flat().filter((item) => typeof item === "object"));
}

/**
 * What a file declares under `key`, by name. Each entry is read by itself, so that a mistake in one is a warning with
 * its line and costs none of the others. One for which `schemaFor` gives nothing is passed over.
 */
export function declaredEntries<Schema extends z.ZodType>(
  { name: file, text, source }: Declaration,
  key: "hooks" | "mcpServers",
  schemaFor: (name: string) => Schema | undefined,
  warn: Warn,
): [name: string, entry: z.output<Schema>][] {
  const parse = <Part extends z.ZodType>(schema: Part): z.output<Part> | undefined =>
    orWarn(warn, () => parseYaml(text, schema, { file }));
  const isPlugin = source.kind === "plugin";
  const mayBeBare = isPlugin || basename(file) === ".mcp.json";
  const isBare = mayBeBare && !parse(z.looseObject({ [key]: z.unknown().optional() }))?.[key];

  const read = (shape: Record<string, z.ZodType>): Record<string, unknown> | undefined => {
    const map = z.looseObject(shape, { error: "expected a map of names" });
    if (isBare) return parse(map);
    return parse(z.looseObject({ [key]: isPlugin ? z.preprocess(inline, map) : map }))?.[key];
  };
  return Object.keys(read({}) ?? {}).flatMap((name) => {
    const schema = name === "$schema" ? undefined : schemaFor(name);
    const entry = schema && read({ [name]: schema })?.[name];
    return entry === undefined ? [] : [[name, entry as z.output<Schema>]];
  });
}
