import { stripVTControlCharacters } from "node:util";
import { maskSecrets } from "../../util/masking.ts";

/** Control characters, and those that reorder a line so that it reads as something else. */
const OBEYED = /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

/** Text from a model, a command or a file, with no secret left in it, and nothing that a terminal would obey. */
export function plain(text: string): string {
  return maskSecrets(stripVTControlCharacters(text)).replace(/\r\n?/g, "\n").replace(OBEYED, "\ufffd");
}

/** Text with those characters spelled out, so that none is lost. JSON stays the same JSON. */
export function spelledOut(text: string): string {
  return text.replace(OBEYED, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
