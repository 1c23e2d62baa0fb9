import type { DecodedText } from "../../util/text.ts";

const BEYOND_ASCII = /[^\0-\x7f]+/g;

/** `text` in the encoding of the file that it replaces. Throws rather than garble a character. */
export function encodeLike(old: DecodedText, text: string): Buffer {
  if (old.encoding === "UTF-8") return old.encode(text);
  const known = new Set(old.text.match(BEYOND_ASCII));
  const added = [...new Set(text.match(BEYOND_ASCII))].filter((run) => !known.has(run));
  const unsafe = added.find((run) => old.isGuess || !old.canHold(run));
  if (unsafe === undefined) return old.encode(text);
  const why = old.isGuess
    ? "is in an unknown encoding that is not UTF-8, so we"
    : `is in ${old.encoding}, which`;
  throw new Error(
    `Nothing was changed: the file ${why} cannot write "${unsafe.slice(0, 20)}". Use an escape sequence, or convert the file with iconv in bash.`,
  );
}

/** Half of a surrogate pair is no character, so no encoding can hold it. */
export function halfPairNote(text: string): string[] {
  return /\p{Surrogate}/u.test(text)
    ? ["The text held half of a surrogate pair, which was written as U+FFFD."]
    : [];
}
