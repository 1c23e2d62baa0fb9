import { decodeFile } from "../../tools/files/encoding.ts";
import { loadBytes } from "../../tools/files/load.ts";
import { maskSecrets } from "../../util/masking.ts";
import { resolveInside } from "../../workspace/paths.ts";
import type { Edit } from "../view/edit.ts";

const MOST_BYTES = 200_000;

/** An edit that has yet to be made, with the text that it replaces, which a `write` does not say. */
export function withReplaced(edit: Edit, workspace: string): Edit | undefined {
  if (edit.before !== null) return edit;
  try {
    const bytes = loadBytes(resolveInside(workspace, edit.path), edit.path);
    if (!bytes) return edit;
    const text = bytes.length > MOST_BYTES ? undefined : decodeFile(bytes)?.text;
    return text === undefined ? undefined : { ...edit, before: maskSecrets(text).replaceAll("\r\n", "\n") };
  } catch {
    // The call is about to fail, and its result says why.
    return undefined;
  }
}
