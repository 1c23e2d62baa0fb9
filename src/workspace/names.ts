import { isUtf8 } from "node:buffer";

// A file's name is any bytes. Each byte of a name that is not UTF-8 is carried in a string as a
// lone surrogate, which no real name can hold, so that the way back is exact.
const ESCAPE = 0xdc00;
const ESCAPED = /[\udc80-\udcff]/u;

export function decodeName(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  // Part by part, so that a folder is spelled the same in every path that goes through it.
  return bytes.toString("latin1").replace(/[^/\0\t]+/g, (part) => {
    const raw = Buffer.from(part, "latin1");
    if (isUtf8(raw)) return raw.toString();
    return part.replace(/[\x80-\xff]/g, (byte) => String.fromCharCode(ESCAPE + byte.charCodeAt(0)));
  });
}

export function encodeName(name: string): Buffer {
  if (!ESCAPED.test(name)) return Buffer.from(name);
  return Buffer.concat(
    [...name].map((letter) =>
      ESCAPED.test(letter) ? Buffer.of(letter.charCodeAt(0) - ESCAPE) : Buffer.from(letter),
    ),
  );
}

/** A path under `root`, in the form that `node:fs` needs. */
export function onDisk(root: string, path: string): string | Buffer {
  const whole = `${root}/${path}`;
  return ESCAPED.test(whole) ? encodeName(whole) : whole;
}

/** The folders that hold `path`, outermost first, each ending in "/". */
export function foldersOf(path: string): string[] {
  return [...path.matchAll(/\/(?!$)/g)].map(({ index }) => path.slice(0, index + 1));
}
