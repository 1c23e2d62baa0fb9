import { analyse } from "chardet";
import iconv from "iconv-lite";

/** A file's text, and the way back to bytes. `encode(text)` gives exactly the bytes that were read. */
export interface DecodedText {
  text: string;
  encoding: string;
  /** The bytes fit several encodings, so characters beyond ASCII may stand for others. */
  isGuess: boolean;
  /** Characters that the encoding lacks become question marks. */
  encode(text: string): Buffer;
  canHold(text: string): boolean;
}

const BOM = "\ufeff";
const SAMPLE_BYTES = 256 * 1024;
/** Out of 100. Below this, the detector takes short Japanese files for Russian ones. */
const CONFIDENT = 80;
/** What it gives an encoding in which the bytes are valid, if they are too few to say more. */
const POSSIBLE = 10;
/** The detector gives these names to any text that is mostly English, whatever its few other characters are. */
const WESTERN = ["ISO-8859-1", "windows-1252"];
const NOT_ANOTHER_SCRIPT = /^(UTF-8|ISO-8859-[129]|windows-125[02478])$/;
const BEYOND_ASCII = /[^\0-\x7f]/;

/** Undefined for a binary file. */
export function decodeText(bytes: Buffer): DecodedText | undefined {
  const utf8 = decodeAs(bytes, "UTF-8");
  if (utf8) return utf8;
  // Lines of plain ASCII say nothing of the encoding, and would drown the few that do.
  const lines = bytes.toString("latin1").split("\n");
  const sample = lines
    .filter((line) => BEYOND_ASCII.test(line))
    .join("\n")
    .slice(0, SAMPLE_BYTES);
  const matches = analyse(Buffer.from(sample, "latin1"));
  const [best] = matches;
  const isSure = best && best.confidence >= CONFIDENT && !WESTERN.includes(best.name);
  const detected = isSure && decodeAs(bytes, best.name);
  if (detected) return detected;
  const isGuess = matches.some(
    ({ name, confidence }) => confidence >= POSSIBLE && !NOT_ANOTHER_SCRIPT.test(name),
  );
  // Every byte is a character in ISO-8859-1, so any file opens, and is written back as it was.
  const western = decodeAs(bytes, "windows-1252") ?? decodeAs(bytes, "ISO-8859-1");
  return western && { ...western, isGuess };
}

/** For a file that should be text. Only then is it safe to take zero bytes for UTF-16 without a byte-order mark. */
export function decodeKnownText(bytes: Buffer): string {
  const text = decodeText(bytes)?.text;
  if (text !== undefined) return text;
  const wide = iconv.decode(bytes, "UTF-16");
  // Any bytes are UTF-16 of a kind. What a person typed has a space or a line break in it.
  return /^[^ \n]*$/.test(wide) && /[^\0-\x7f]/.test(wide) ? bytes.toString() : wide;
}

/** Undefined unless the bytes are text in this encoding, and come back from it unchanged. */
function decodeAs(bytes: Buffer, encoding: string): DecodedText | undefined {
  if (!iconv.encodingExists(encoding)) return undefined;
  const decode = (from: Buffer): string => iconv.decode(from, encoding, { stripBOM: false });
  const whole = decode(bytes);
  const bom = whole.startsWith(BOM) ? BOM : "";
  const encode = (text: string): Buffer => iconv.encode(bom + text, encoding);
  const text = whole.slice(bom.length);
  if ((!bom && text.includes("\0")) || !encode(text).equals(bytes)) return undefined;
  return {
    text,
    encoding,
    isGuess: false,
    encode,
    canHold: (added) => decode(encode(added)) === bom + added,
  };
}
