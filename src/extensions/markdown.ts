import * as z from "zod";
import { splitFrontMatter } from "../util/front-matter.ts";
import { parseYaml } from "../util/yaml/document.ts";

export const Prose = z.string("expected text").trim();
export const Switch = z.union([z.boolean(), z.stringbool()], "expected true or false");

const KEY = /^([\w-]+)\s*:(?:\s+|$)(.*)$/s;
/** Values that people type as they would say them, with colons and brackets that YAML would refuse. */
const FREE_TEXT = /^(name|description|when.?to.?use|argument.?hint)$/i;
/** A glob that YAML would take for an alias or a map, alone or in a list. */
const BARE_GLOB = /^(paths\s*:[ \t]+|[ \t]*-[ \t]+)([*{].*?)[ \t]*$/gim;

/** A Markdown file written for any agent. Keys that `schema` lacks are another agent's, and are not judged. */
export function parseMarkdown<Schema extends z.ZodObject>(
  text: string,
  schema: Schema,
  file: string,
): { matter: z.output<Schema>; body: string } {
  const { matter, firstLine, body } = splitFrontMatter(text, file);
  const known = Object.keys(schema.shape).map(letters);
  const yaml = entriesIn(matter.split("\n")).map((entry) => tidied(entry, known));
  return { matter: parseYaml(yaml.join("\n"), schema, { file, firstLine }), body };
}

/** Each key with the lines that go on from it. */
function entriesIn(lines: readonly string[]): string[] {
  const indent = /^\s*/.exec(lines.find((line) => line.trim() !== "") ?? "")?.[0] ?? "";
  return lines
    .map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line))
    .join("\n")
    .split(/\n(?=[\w-]+\s*:(?:\s|$)|#)/);
}

/** On as many lines as before, so that a message names the right one. */
function tidied(entry: string, known: readonly string[]): string {
  const [, key, value = ""] = KEY.exec(entry) ?? [];
  if (key === undefined) return entry;
  const breaks = entry.replace(/[^\n]/g, "");
  if (!known.includes(letters(key))) return breaks;
  if (letters(key) === "paths")
    return entry.replace(BARE_GLOB, (_, lead, glob) => lead + JSON.stringify(glob));
  const isYaml = !FREE_TEXT.test(key) || /^(["']|[|>][-+\d]*\s*\n|\s*$)/.test(value);
  return isYaml ? entry : `${key}: ${JSON.stringify(value.replace(/\s+/g, " "))}${breaks}`;
}

function letters(key: string): string {
  return key.toLowerCase().replace(/[-_]/g, "");
}
