import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from "yaml";
import type * as z from "zod";
import { messageOf, UsageError } from "../errors.ts";
import { choicesAt, keysAt, takesListAt } from "../schema-parts.ts";
import { validate } from "../validate.ts";
import { cleaned, syntaxComplaint } from "./source.ts";
import { listTrapIn, trapIn } from "./traps.ts";

const MAX_DEPTH = 32;
// The parser compares every key with every other.
const MAX_KB = 64;

export interface Source {
  file: string;
  /** The line of the file on which the YAML starts. */
  firstLine?: number;
  maxKb?: number;
}

/** Parses YAML (and so JSON) that a person typed. Every error names its file and line. */
export function parseYaml<Schema extends z.ZodType>(
  text: string,
  schema: Schema,
  source: Source,
): z.output<Schema> {
  return parseLocatedYaml(text, schema, source).value;
}

/** The same, with a way to name the line of a mistake that is found later. */
export function parseLocatedYaml<Schema extends z.ZodType>(
  text: string,
  schema: Schema,
  { file, firstLine = 1, maxKb = MAX_KB }: Source,
): { value: z.output<Schema>; locate(path: readonly PropertyKey[]): string } {
  if (text.length > maxKb * 1024) throw new UsageError(`${file}: the YAML is over the limit of ${maxKb} kB.`);
  const lineCounter = new LineCounter();
  const source = cleaned(text, file);
  const document = parseDocument(source, { lineCounter, prettyErrors: false, logLevel: "error" });
  const at = (offset: number): string => `${file}:${lineCounter.linePos(offset).line + firstLine - 1}`;

  const [error] = document.errors;
  const tooDeep = `${file}: nested deeper than ${MAX_DEPTH} levels.`;
  if (error?.code === "RESOURCE_EXHAUSTION") throw new UsageError(tooDeep);
  if (error) throw new UsageError(`${at(error.pos[0])}: ${syntaxComplaint(error, file)}`);

  const tidy = (node: unknown, path: PropertyKey[]): void => {
    if (path.length > MAX_DEPTH) throw new UsageError(tooDeep);
    if (!isNode(node)) return;
    const isItem = typeof path.at(-1) === "number" && takesListAt(schema, path.slice(0, -1));
    const trap =
      trapIn(node, document, source) ??
      ((isItem || takesListAt(schema, path)) && listTrapIn(node, source, isItem));
    if (trap) throw new UsageError(`${at(offsetOf(document, path))}: ${trap}`);
    if (isScalar(node)) node.value = choiceFor(node.value, choicesAt(schema, path));
    if (isSeq(node)) for (const [index, item] of node.items.entries()) tidy(item, [...path, index]);
    if (!isMap(node)) return;
    const known = keysAt(schema, path);
    for (const { key, value } of node.items) {
      if (!isScalar(key)) continue;
      const name = known.find((candidate) => bare(candidate) === bare(String(key.value)));
      if (name && name !== key.value && !node.has(name)) key.value = name;
      if (!name && known.length > 0 && isItem && /\s/.test(String(key.value)))
        throw new UsageError(`${at(offsetOf(document, path))}: YAML splits this at ": ". Put it in quotes.`);
      tidy(value, [...path, String(key.value)]);
    }
    // A known key with nothing after it is as good as absent.
    node.items = node.items.filter(
      ({ key, value }) => !(isScalar(value) && value.value === null && known.includes(String(key))),
    );
  };
  tidy(document.contents, []);

  const locate = (path: readonly PropertyKey[]): string => {
    const name = path.findLast((key) => typeof key === "string");
    return `${at(offsetOf(document, path))}${name ? `: "${name}"` : ""}`;
  };
  return { value: validate(schema, valueIn(document, file) ?? {}, locate), locate };
}

/** `Auto-Edit` is `auto-edit`, and `yes`, `on` and `true` are one answer, whichever of them the key takes. */
function choiceFor(value: unknown, choices: readonly unknown[]): unknown {
  const meaning = (word: unknown): string =>
    bare(String(word))
      .replace(/^(yes|on)$/, "true")
      .replace(/^(no|off)$/, "false");
  return choices.find((choice) => meaning(choice) === meaning(value)) ?? value;
}

/** `Allow-Edit`, `allowEdit` and `allow_edit` are the same key. */
function bare(key: string): string {
  return key.toLowerCase().replace(/[-_ ]/g, "");
}

function valueIn(document: Document, file: string): unknown {
  try {
    return document.toJS();
  } catch (error) {
    throw new UsageError(`${file}: not valid YAML. ${messageOf(error)}.`);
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
