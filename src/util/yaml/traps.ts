import { type Document, isAlias, isMap, isScalar, isSeq, type Node } from "yaml";

const QUOTE = "Put the whole value in quotes.";

/** What is wrong with a node that is valid YAML, but does not mean what a person who typed it would expect. */
export function trapIn(node: Node, document: Document, source: string): string | undefined {
  const [start = 0, end = 0] = node.range ?? [];
  const typed = source.slice(start, end);
  // `! grep TODO` would lose its "!", and so pass exactly when it should fail.
  if (node.tag?.startsWith("!")) return `YAML drops a "${node.tag}" at the start of a value. ${QUOTE}`;
  if (isAlias(node) && !node.resolve(document)) return `YAML takes ${typed} for an alias. ${QUOTE}`;
  if (isScalar(node) && /^[1-9]\d{0,2}\.000$/.test(typed))
    return `${typed} can be read in two ways. Write ${typed.replace(".", "")} or ${node.value}.`;
  if (!isMap(node)) return undefined;
  const grouped = node.flow ? /(?<=: *\$?)\d{1,3}(,\d{3})+(?= *[,}])/.exec(typed)?.[0] : undefined;
  if (
    grouped &&
    node.items.some(({ key, value }) => isScalar(key) && typeof key.value === "number" && !value)
  )
    return `${grouped} is split at its comma inside { }. Write ${grouped.replaceAll(",", "")}.`;
  return undefined;
}

/** The same for a node that stands for a list, or is one of its items. */
export function listTrapIn(node: Node, source: string, isItem: boolean): string | undefined {
  const [start = 0, end = 0] = node.range ?? [];
  const typed = source.slice(start, end);
  if (isItem && isSeq(node) && isScalar(node.items[0]) && node.flow)
    return `YAML takes [ ] for another list. ${QUOTE}`;
  if (!isScalar(node) || node.type !== "PLAIN") return undefined;
  if (/^[“‘„].*[”’“]$/.test(typed)) return `${typed} has curly quotes. Type straight ones, or none.`;
  // Two commands would become one, with the second as its arguments.
  const isOnOwnLines = /\n *$/.test(source.slice(Math.max(0, start - 80), start)) && typed.includes("\n");
  return !isItem && isOnOwnLines ? 'YAML joins these lines into one. Start each item with "- ".' : undefined;
}
