import { imageDimensionsFromData } from "image-dimensions";

/** The formats and sizes that every provider takes. In base64 this many bytes make 5 MB. */
const FORMATS = ["png", "jpeg", "gif", "webp"];
const MAX_BYTES = 3_750_000;
const MAX_PIXELS = 8000;

export interface Image {
  type: string;
  data: Buffer;
}

/** `text` describes it. There is no `image` if it is too large to send, and `text` then says what to do. */
export interface Picture {
  text: string;
  image?: Image;
}

/** Goes by the content, since a provider refuses an image whose type is misnamed. Undefined for anything else. */
export function pictureIn(data: Buffer): Picture | undefined {
  const found = imageDimensionsFromData(new Uint8Array(data));
  if (!found || !FORMATS.includes(found.type)) return undefined;
  const { type, width, height } = found;
  const what = `${type.toUpperCase()} image of ${width} × ${height} pixels, ${data.length} bytes`;
  if (data.length <= MAX_BYTES && Math.max(width, height) <= MAX_PIXELS)
    return { text: what, image: { type: `image/${type}`, data } };
  return {
    text: `${what}. It is not shown: the limits are ${MAX_BYTES / 1e6} MB and ${MAX_PIXELS} pixels a side. Make a smaller one, or crop it`,
  };
}
