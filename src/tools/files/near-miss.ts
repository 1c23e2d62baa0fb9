import { nearestMatch } from "./nearest.ts";

const LINE_NUMBER = /^ *\d+(?:\t|: ?| ?\| ?)/gm;

/** Why `wanted` was not found in `text`, and what to send in its place. */
export function explainMiss(text: string, wanted: string, replacement: string): string {
  const plain = text.replaceAll("\r\n", "\n");
  const has = (part: string): boolean => part.trim() !== "" && plain.includes(part);
  if (plain.trim() === "") return "The file is empty. Fill it with write.";

  const unnumbered = wanted.replace(LINE_NUMBER, "");
  if (has(unnumbered))
    return `Line numbers are not part of the file. Leave them out of both strings:\n${unnumbered}`;
  const unescaped = wanted.replaceAll("\\n", "\n").replaceAll("\\t", "\t").replaceAll('\\"', '"');
  if (has(unescaped)) return `It is escaped twice. The file has:\n${unescaped}`;

  const nearest = nearestMatch(plain, unnumbered);
  const shown = `at line ${nearest.line}:\n${nearest.text}`;
  if (squeeze(nearest.text).includes(squeeze(wanted)))
    return `Only its spacing differs. Copy the text ${shown}`;
  if (has(replacement) && nearest.text.includes(replacement.trim()))
    return `new_string is there already, so the change may have been made. See the text ${shown}`;
  return `Copy it exactly. The nearest text is ${shown}`;
}

/** Throws if `written` repeats a line of `text` together with the number that read_file put before it. */
export function refuseLineNumbers(text: string, written: string): void {
  if (!/^\s*\d+\t/.test(written)) return;
  const lines = text.split(/\r?\n/);
  for (const [, number, rest] of written.matchAll(/^(\d+)\t(.*\S.*)$/gm)) {
    if (lines[Number(number) - 1] === rest) {
      throw new Error(
        "Nothing was changed: the new text has read_file's line numbers in it. Send it without them, or use bash if they belong there.",
      );
    }
  }
}

function squeeze(text: string): string {
  return text.replace(/\s+/g, "");
}
