import type { ErrorCode, YAMLError } from "yaml";

/** For the errors whose own message is written for programmers. */
const ADVICE: Partial<Record<ErrorCode, string>> = {
  MULTILINE_IMPLICIT_KEY: 'Expected "key: value". Start a title or a comment with #.',
  MULTIPLE_DOCS: "A line of --- starts a second document. Remove it.",
  BAD_ALIAS: 'Start the items of a list with "- ", and put a value that starts with * in quotes.',
};

/** The text without what editors and web pages add to YAML. Every line keeps its number. */
export function cleaned(text: string, file: string): string {
  const spaced = text
    .replaceAll("\u00a0", " ")
    .replace(/^[\t ]+/gm, (indent) => indent.replaceAll("\t", "  "));
  const lines = (isJson(file) ? spaced.replace(/^ *\/\/.*/gm, "") : spaced).split("\n");
  const first = lines.findIndex((line) => line.trim() !== "");
  const last = lines.findLastIndex((line) => line.trim() !== "");
  // Pasted with its code fence, or closed as front matter is.
  if (/^```\w* *$/.test(lines[first] ?? "")) lines[first] = "";
  if (/^(```|---) *$/.test(lines[last] ?? "")) lines[last] = "";
  return lines.join("\n");
}

export function syntaxComplaint({ code, message }: YAMLError, file: string): string {
  return isJson(file) ? `not valid JSON. ${message}` : `not valid YAML. ${ADVICE[code] ?? message}`;
}

function isJson(file: string): boolean {
  return file.endsWith(".json");
}
