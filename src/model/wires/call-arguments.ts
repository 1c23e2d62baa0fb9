import { isDeepStrictEqual } from "node:util";
import { isJsonObject } from "./history.ts";

/** Empty objects, which servers send to open or close a call. */
const OPENING = /^(\s*\{\s*\})+(?=\s*\{)/;
const CLOSING = /(?<=\})(\s*\{\s*\})+\s*$/;

/**
 * A call's arguments from the pieces that they came in. Some servers add an empty object, send the whole again at
 * the end, or send all so far each time. Two different objects stay as they are, so that the model is asked.
 */
export function joinArguments(pieces: readonly string[]): string {
  const joined = pieces.join("");
  if (isJsonObject(joined)) return joined;
  const trimmed = joined.replace(OPENING, "").replace(CLOSING, "");
  if (isJsonObject(trimmed)) return trimmed;

  const real = pieces.filter((piece) => !/^\s*(\{\s*\})?\s*$/.test(piece));
  const last = real.at(-1) ?? "";
  if (!isJsonObject(last)) return joined;
  const before = trimmed.slice(0, -last.length);
  const isRepeat = isJsonObject(before) && isDeepStrictEqual(JSON.parse(before), JSON.parse(last));
  return isRepeat || real.every((piece) => last.startsWith(piece)) ? last : joined;
}
