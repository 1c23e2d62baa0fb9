/** The head and tail of `text` in about `maxBytes`, with a mark that says what was cut and where it is. */
export function excerpt(text: string, maxBytes: number, outputId?: string): string {
  if (Buffer.byteLength(text) <= maxBytes) return text;
  const bytes = Buffer.from(text);
  // Failures and totals come last, so the tail gets the larger share.
  const head = bytes
    .subarray(0, Math.floor(maxBytes * 0.35))
    .toString()
    .replace(/\n[^\n]{0,200}$|\ufffd$/, "");
  const tail = bytes
    .subarray(-Math.ceil(maxBytes * 0.6))
    .toString()
    .replace(/^[^\n]{0,200}\n|^\ufffd+/, "");
  const rest = outputId === undefined ? "" : ` Use read_file or grep on output:${outputId} for the rest.`;
  return `${head}\n[The middle was cut, after line ${head.split("\n").length}.${rest}]\n${tail}`;
}
