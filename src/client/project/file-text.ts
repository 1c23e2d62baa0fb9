import { loadBytes } from "../../tools/files/load.ts";
import { maskSecrets } from "../../util/masking.ts";
import { decodeText } from "../../util/text.ts";
import { resolveInside } from "../../workspace/paths.ts";

const MOST_BYTES = 200_000;

/** The text of a small file of the workspace, with no secret in it. Null if there is no file; undefined if it cannot be shown. */
export function fileText(workspace: string, path: string): string | null | undefined {
  try {
    const bytes = loadBytes(resolveInside(workspace, path), path);
    if (!bytes) return null;
    const text = bytes.length > MOST_BYTES ? undefined : decodeText(bytes)?.text;
    return text && maskSecrets(text).replaceAll("\r\n", "\n");
  } catch {
    return undefined;
  }
}
