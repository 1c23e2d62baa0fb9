import { createHash } from "node:crypto";

/** What differs between two runs of one command even though nothing has changed. */
const NOISE = [
  /\d+(\.\d+)?\s?(ms|µs|ns|s|secs?|seconds?)\b/g,
  /(duration|elapsed|time)\w*\W{1,4}[\d.]+/gi,
  /\d{4}-\d\d-\d\d|\d\d:\d\d:\d\d(\.\d+)?/g,
  /0x[0-9a-f]{6,}|output:[\w-]+|\bnode:\d+/gi,
];

export function digestOf(text: string): string {
  return createHash("sha1").update(text).digest("base64url").slice(0, 12);
}

/** The same for two outputs that say the same, whatever their times and addresses. */
export function fingerprint(output: string): string {
  return digestOf(NOISE.reduce((text, noise) => text.replace(noise, ""), output));
}
