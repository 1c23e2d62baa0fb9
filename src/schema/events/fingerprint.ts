/** What differs between two runs of one command even though nothing has changed. */
const NOISE = [
  /\d+(\.\d+)?\s?(ms|µs|ns|s|secs?|seconds?)\b/g,
  /(duration|elapsed|time)\w*\W{1,4}[\d.]+/gi,
  /\d{4}-\d\d-\d\d|\d\d:\d\d:\d\d(\.\d+)?/g,
  /0x[0-9a-f]{6,}|output:[\w-]+|\bnode:\d+/gi,
];

/** Tells texts apart, and is no defence against anyone. Not `node:crypto`, since the fold also runs in a browser. */
export function digestOf(text: string): string {
  let [one, other] = [0x811c9dc5, text.length];
  for (let at = 0; at < text.length; at++) {
    one = Math.imul(one ^ text.charCodeAt(at), 0x01000193);
    other = Math.imul(other ^ one, 0x5bd1e995);
    other ^= other >>> 15;
  }
  return `${(one >>> 0).toString(36)}-${(other >>> 0).toString(36)}`;
}

/** The same for two outputs that say the same, whatever their times and addresses. */
export function fingerprint(output: string): string {
  return digestOf(NOISE.reduce((text, noise) => text.replace(noise, ""), output));
}
