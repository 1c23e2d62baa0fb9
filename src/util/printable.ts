import { stripVTControlCharacters } from "node:util";

/** Text from a command or a model, without the escape codes and control characters that a terminal would obey. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, "");
}
