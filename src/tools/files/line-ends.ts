/** Whether most of the lines end in CRLF. */
export function usesCrlf(text: string): boolean {
  return (text.split("\r\n").length - 1) * 2 > text.split("\n").length - 1;
}

/** `text` with the line end that most of `like`'s lines have. */
export function withLineEndsOf(like: string, text: string): string {
  return like.includes("\n") ? text.replace(/\r?\n/g, usesCrlf(like) ? "\r\n" : "\n") : text;
}

/** The model is never shown line ends, so the tools keep a file's own. This is for when it means to change them. */
export function howToChangeLineEnds(text: string): string {
  const [kept, script] = usesCrlf(text) ? ["CRLF", "s/\\r$//"] : ["LF", "s/\\r?\\n/\\r\\n/"];
  return `edit and write keep this file's ${kept} line ends. To change them, use bash: perl -pi -e '${script}' FILE`;
}
