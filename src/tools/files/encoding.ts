import { isUtf8 } from "node:buffer";

/** A file's text, and the way back to bytes. `encode(text)` gives exactly the bytes that were read. */
export interface Decoded {
  text: string;
  encode(text: string): Buffer;
}

const BOM = "\ufeff";

/** Undefined for a binary file. */
export function decodeFile(bytes: Buffer): Decoded | undefined {
  const mark = bytes.length % 2 === 0 ? bytes.subarray(0, 2).toString("hex") : "";
  if (mark === "fffe") {
    return { text: bytes.toString("utf16le", 2), encode: (text) => Buffer.from(BOM + text, "utf16le") };
  }
  if (mark === "feff") {
    const text = Buffer.from(bytes).swap16().toString("utf16le", 2);
    return { text, encode: (text) => Buffer.from(BOM + text, "utf16le").swap16() };
  }
  if (bytes.includes(0)) return undefined;
  if (!isUtf8(bytes)) return { text: bytes.toString("latin1"), encode: encodeLatin1 };
  const whole = bytes.toString();
  const bom = whole.startsWith(BOM) ? BOM : "";
  return { text: whole.slice(bom.length), encode: (text) => Buffer.from(bom + text) };
}

/** `text` with the line end that most of `like`'s lines have. */
export function withLineEndsOf(like: string, text: string): string {
  const lines = like.split("\n").length - 1;
  if (lines === 0) return text;
  return text.replace(/\r?\n/g, (like.split("\r\n").length - 1) * 2 > lines ? "\r\n" : "\n");
}

function encodeLatin1(text: string): Buffer {
  const foreign = /[\u0100-\u{10ffff}]/u.exec(text)?.[0];
  if (foreign)
    throw new Error(
      `The file is not UTF-8, and its encoding cannot hold "${foreign}". Use an escape sequence.`,
    );
  return Buffer.from(text, "latin1");
}
