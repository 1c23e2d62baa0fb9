import { plural } from "../../../config/format.ts";
import { findRun } from "../../../runtime/catalog.ts";
import { restoreRun } from "../../../runtime/restore.ts";
import { line } from "../../text/line.ts";
import type { Invocation } from "../action.ts";
import { print, printJson } from "../print.ts";

export async function restore({ here, args, flags }: Invocation<{ to: string }>): Promise<void> {
  const folder = findRun(here, args[0]);
  const { tree, from, changes } = await restoreRun(folder, flags.to);
  if (flags.json) printJson({ run: folder.id, tree, from, files: changes });
  else if (changes.length === 0) print([line(`The files are already as they were at "${flags.to}".`)]);
  else {
    print([
      line(`Restored ${plural(changes.length, "file")} to "${flags.to}":`),
      ...changes.map(({ status, path }) => line(`  ${status.padEnd(8)} ${path}`)),
      line(`To undo this: untildone restore ${folder.id} --to ${from.slice(0, 10)}`),
    ]);
  }
}
