import { stripVTControlCharacters } from "node:util";

const MAX_MESSAGE = 2000;
/** What is kept of a failure's text while it is read. Its place may come long after its start. */
export const MAX_FAILURE_TEXT = 16_000;

const RUNNER_FRAME = /^[ \t]+at .*(node:|node_modules\/|<anonymous>\)?$|org\.junit\.|java\.base\/).*\n?/gm;
const RUST_FRAME = /^ +\d+: .*\n +at \/rustc\/.*\n?/gm;
const PLACE = /File "([^"\n]+)", line (\d+)|(?:^|[\s(])(?:file:\/\/)?([^\s():"']+\.[a-z]\w{0,5}):(\d+)/gm;
/** A stack frame, whose path may hold spaces. */
const FRAME = /^[ \t]*at:? (?:[^(\n]*\()?(?:file:\/\/)?(\/[^\n]+?):(\d+):\d+\)?$/gm;

/** A failure's text without the runner's own frames, cut in the middle if it is long. */
export function tidy(text: string, limit = MAX_MESSAGE): string {
  const plain = stripVTControlCharacters(text).replace(RUST_FRAME, "").replace(RUNNER_FRAME, "").trim();
  if (plain.length <= limit) return detached(plain);
  const tail = Math.floor(limit / 4);
  const cut = "\n[…]\n";
  return detached(plain.slice(0, limit - tail - cut.length) + cut + plain.slice(-tail));
}

/** Every `file:line` that a failure's text names, stack frames first. */
export function* placesIn(text: string): Generator<{ path: string; line: string }> {
  for (const [, path = "", line = ""] of text.matchAll(FRAME)) yield { path, line };
  for (const match of text.matchAll(PLACE)) {
    yield { path: match[1] ?? match[3] ?? "", line: match[2] ?? match[4] ?? "" };
  }
}

/** Adds a line to a failure's text, unless that is long enough already. */
export function extended(text: string | undefined, line: string): string {
  if (text === undefined) return line;
  return text.length < MAX_FAILURE_TEXT ? `${text}\n${line}` : text;
}

/** A slice keeps the whole string that it was cut from alive, and a copy does not. */
export function detached(text: string): string {
  return Buffer.from(text).toString();
}
