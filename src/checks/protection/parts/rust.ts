import type { Restore } from "../rule.ts";

const NOT_CODE =
  /\/\/.*|\/\*[\s\S]*?\*\/|\b[bc]?r(#*)"[\s\S]*?"\1|"(?:\\[\s\S]|[^"\\])*"|'(?:\\.[^'\n]*|[^'\\\n])'/gu;
const FOR_TESTS = /#\[\s*(cfg\(\s*(all\(\s*)?test\b|(\w+::)*(test|rstest|test_case)\b)/;
const IS_TEST = /#\[\s*(\w+::)*(test|rstest|test_case)\b/;
const HEAD = /\b(mod|fn|struct|enum|trait|type|static|const(?! fn)|macro_rules!)\s+(\w+)/;
/** Put above the tests, these would switch them off or take the place of their assertions. */
const DISARMS = /^\s*(#!\[\s*cfg\(|macro_rules!\s*((debug_)?assert(_eq|_ne)?|panic)\b)/;

interface Item {
  /** Such as "fn adds", or the whole of an item that has no name. */
  name: string;
  start: number;
  end: number;
  text: string;
  /** The text without its comments and literals. */
  masked: string;
  /** Where the contents of an inline module start, in `text`. */
  body: number | undefined;
}

/** Protects the test items of a Rust source file. `moved` are the new texts of the other files that changed. */
export function rustTests(moved: readonly string[] = []): Restore {
  const elsewhere = moved.flatMap((text) => itemsOf(text));
  const hasMoved = (item: Item): boolean =>
    elsewhere.some((other) => restoreTestItem(item, other) === other.text && other.name === item.name);
  return (before, now) => (FOR_TESTS.test(before) ? restoreItems(before, now, false, hasMoved) : now);
}

/** A file of nothing but Rust tests may gain more. */
export const rustTestFile: Restore = (before, now) => restoreItems(before, now, true, () => false);

function restoreItems(
  before: string,
  now: string,
  inTests: boolean,
  hasMoved: (item: Item) => boolean,
): string {
  const unmatched = itemsOf(before);
  const isProtected = (item: Item): boolean => inTests || isForTests(item);
  let restored = "";
  let at = 0;
  for (const item of itemsOf(now)) {
    const index = unmatched.findIndex(({ name }) => name === item.name);
    const [old] = index === -1 ? [] : unmatched.splice(index, 1);
    let text = item.text;
    if (!old) text = DISARMS.test(item.masked) || (inTests && shadows(item, before)) ? "" : text;
    else if (isProtected(old)) text = restoreTestItem(old, item);
    else if (old.body && item.body)
      text = withContents(item, restoreItems(contentsOf(old), contentsOf(item), false, hasMoved));
    restored += now.slice(at, item.start) + text;
    at = item.end;
  }
  const rest = now.slice(at);
  const lost = unmatched.filter(
    (old) => (isProtected(old) || (old.body && FOR_TESTS.test(old.masked))) && !hasMoved(old),
  );
  // While a bracket is left open the file does not compile, and its tests are still in the rest.
  const missing = lost.filter(({ text }) => !rest.includes(text));
  const indent = /^[ \t]*(?=\S)/m.exec(before)?.[0] ?? "";
  return restored + missing.map(({ text }) => `\n\n${indent}${text}`).join("") + rest;
}

function restoreTestItem(old: Item, item: Item): string {
  if (essence(old.text) === essence(item.text)) return item.text;
  if (!old.body || !item.body) return old.text;
  const contents = restoreItems(contentsOf(old), contentsOf(item), true, () => false);
  const sameHead = essence(old.text.slice(0, old.body)) === essence(item.text.slice(0, item.body));
  return withContents(sameHead ? item : old, contents);
}

/** Whether a new item among the tests could change what a name in them means. */
function shadows(item: Item, tests: string): boolean {
  if (IS_TEST.test(attributesOf(item))) return false;
  const imported = /^use\b/.test(item.name) && item.masked.match(/(\w+|\*)(?=\s*[,;}])/g);
  const names = imported || HEAD.exec(item.masked)?.slice(2);
  return !names || names.some((name) => name === "*" || new RegExp(`\\b${name}\\b`).test(tests));
}

function isForTests(item: Item): boolean {
  return FOR_TESTS.test(attributesOf(item));
}

function attributesOf({ masked }: Item): string {
  return masked.slice(0, afterAttributes(masked, 0));
}

function contentsOf({ text, body }: Item): string {
  return text.slice(body, -1);
}

function withContents({ text, body }: Item, contents: string): string {
  return `${text.slice(0, body)}${contents}}`;
}

/** What is left when the comments and the work of a formatter are taken away. */
function essence(text: string): string {
  return mask(text).replace(/"+|,(?=\s*[)\]}])|\s+/g, (found, at: number) =>
    found.startsWith('"') ? text.slice(at, at + found.length) : "",
  );
}

/** The items of one level, each with its attributes, as far as brackets match. */
function itemsOf(text: string): Item[] {
  const all = mask(text);
  const items: Item[] = [];
  for (let start = nextOf(/\S/g, all, 0); start !== undefined; ) {
    const isInner = all.startsWith("#![", start);
    const head = isInner ? start : afterAttributes(all, start);
    const end = isInner ? afterClosing(all, start) : endOfItem(all, head);
    if (end === undefined) break;
    const masked = all.slice(start, end);
    const signature = all.slice(head, end).split("{")[0] ?? "";
    const named = /^(pub\S*\s+)?(impl|use)\b/.test(signature) ? null : HEAD.exec(signature);
    const name = named ? `${named[1]} ${named[2]}` : text.slice(head, end).replace(/\s+/g, " ");
    const body =
      named?.[1] === "mod" && masked.endsWith("}") ? head - start + signature.length + 1 : undefined;
    items.push({ name, start, end, text: text.slice(start, end), masked, body });
    start = nextOf(/[^\s;]/g, all, end);
  }
  return items;
}

function afterAttributes(masked: string, start: number): number {
  const end = masked.startsWith("#[", start) && afterClosing(masked, start);
  return end ? afterAttributes(masked, nextOf(/\S/g, masked, end) ?? end) : start;
}

function endOfItem(masked: string, from: number): number | undefined {
  const at = nextOf(/[;([{]/g, masked, from);
  if (at === undefined || masked[at] === ";") return at === undefined ? at : at + 1;
  const end = afterClosing(masked, at);
  if (end === undefined || masked[at] !== "{") return end && endOfItem(masked, end);
  return masked[end] === ";" ? end + 1 : end;
}

function nextOf(pattern: RegExp, text: string, from: number): number | undefined {
  pattern.lastIndex = from;
  return pattern.exec(text)?.index;
}

/** The text at the same length, with comments as spaces and literals as quotes, so that brackets can be counted. */
function mask(text: string): string {
  return text.replace(NOT_CODE, (found) => (found.startsWith("/") ? " " : '"').repeat(found.length));
}

/** The place after the bracket that closes the one at `open`, in masked text. */
function afterClosing(masked: string, open: number): number | undefined {
  let depth = 0;
  for (let at = open; at < masked.length; at++) {
    if ("([{".includes(masked.charAt(at))) depth++;
    else if (")]}".includes(masked.charAt(at)) && --depth === 0) return at + 1;
  }
  return undefined;
}
