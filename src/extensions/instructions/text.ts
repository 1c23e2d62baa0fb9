import type { Warn } from "../../store/warn.ts";
import type { Instructions } from "./find.ts";

/** Each file under its heading, in about `bytes`. Short ones stay whole, and the long ones share the rest. */
export function instructionTexts(files: readonly Instructions[], bytes: number, warn: Warn): string[] {
  const most = fairShare(
    files.map(({ text }) => Buffer.byteLength(text)),
    bytes,
  );
  return files.map(({ name, title, text }) => {
    const heading = `# ${title} (${name})`;
    if (Buffer.byteLength(text) <= most) return `${heading}\n${text.trimStart()}`;
    const kept = Buffer.from(text)
      .toString("utf8", 0, most)
      .replace(/\n[^\n]{0,1000}$|\ufffd$/, "");
    const line = kept.split("\n").length;
    warn(
      `${name}:${line}: what follows is left out, since instructions get ${Math.round(bytes / 1000)} kB of the prompt. Shorten it, or move parts into skills.`,
    );
    return `${heading}\n${kept}\n[Cut after line ${line}. The file has the rest.]`;
  });
}

/** The largest cap on each size under which their sum fits in `room`. */
export function fairShare(sizes: readonly number[], room: number): number {
  let left = Math.max(room, 0);
  for (const [index, size] of sizes.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(left / (sizes.length - index));
    if (size > share) return share;
    left -= size;
  }
  return Number.POSITIVE_INFINITY;
}
