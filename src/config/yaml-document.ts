import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from "yaml";
import type * as z from "zod";
import { messageOf, UsageError } from "./errors.ts";
import { keysAt, validate } from "./validate.ts";

const MAX_DEPTH = 32;

export interface Source {
  file: string;
  /** The line of the file on which the YAML starts. */
  firstLine?: number;
}

/** Parses YAML (and so JSON) that a person typed. Every error names its file and line. */
export function parseYaml<Schema extends z.ZodType>(
  text: string,
  schema: Schema,
  { file, firstLine = 1 }: Source,
): z.output<Schema> {
  const lineCounter = new LineCounter();
  const indented = text.replace(/^[\t\u00a0 ]+/gm, (indent) =>
    indent.replaceAll("\t", "  ").replaceAll("\u00a0", " "),
  );
  const document = parseDocument(indented, { lineCounter, prettyErrors: false });
  const at = (offset: number): string => `${file}:${lineCounter.linePos(offset).line + firstLine - 1}`;

  const [error] = document.errors;
  if (error) throw new UsageError(`${at(error.pos[0])}: not valid YAML. ${error.message}`);

  const tidy = (node: unknown, path: PropertyKey[]): void => {
    if (path.length > MAX_DEPTH) throw new UsageError(`${file}: nested deeper than ${MAX_DEPTH} levels.`);
    if (isSeq(node)) for (const [index, item] of node.items.entries()) tidy(item, [...path, index]);
    if (!isMap(node)) return;
    const known = keysAt(schema, path);
    for (const { key, value } of node.items) {
      if (!isScalar(key)) continue;
      const name = known.find((candidate) => bare(candidate) === bare(String(key.value)));
      if (name && name !== key.value && !node.has(name)) key.value = name;
      tidy(value, [...path, String(key.value)]);
    }
    // A known key with nothing after it is as good as absent.
    node.items = node.items.filter(
      ({ key, value }) => !(isScalar(value) && value.value === null && known.includes(String(key))),
    );
  };
  tidy(document.contents, []);

  return validate(schema, valueIn(document, file) ?? {}, (path) => {
    const name = path.findLast((key) => typeof key === "string");
    return `${at(offsetOf(document, path))}${name ? `: "${name}"` : ""}`;
  });
}

/** `Allow-Edit`, `allowEdit` and `allow_edit` are the same key. */
function bare(key: string): string {
  return key.toLowerCase().replace(/[-_ ]/g, "");
}

function valueIn(document: Document, file: string): unknown {
  try {
    return document.toJS();
  } catch (error) {
    throw new UsageError(`${file}: not valid YAML. ${messageOf(error)}. Quote a value that starts with "*".`);
  }
}

function offsetOf(document: Document, path: readonly PropertyKey[]): number {
  if (path.length === 0) return 0;
  const parent = document.getIn(path.slice(0, -1), true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => String(key) === path.at(-1))?.key
    : document.getIn(path, true);
  return (isNode(node) ? node.range?.[0] : undefined) ?? offsetOf(document, path.slice(0, -1));
}
