import { findRun } from "../../../client/stored/catalog.ts";
import { restoreRun } from "../../../client/stored/restore.ts";
import { plural, someOf } from "../../../util/format.ts";
import { line } from "../../text/line.ts";
import type { Invocation } from "../action.ts";
import { EXIT_CODES } from "../exit-codes.ts";
import { print, printJson } from "../print.ts";

const MOST_LISTED = 50;

export async function restore({ here, args, flags }: Invocation<{ to: string }>): Promise<number> {
  const folder = findRun(here, args[0]);
  const { tree, from, changes, blocked } = await restoreRun(folder, flags.to);
  if (flags.json) printJson({ run: folder.id, tree, from, files: changes, blocked });
  else if (from === tree) print([line(`The files are already as they were at "${flags.to}".`)]);
  else if (changes.length > 0) {
    print([
      line(`Restored ${plural(changes.length, "file")} to "${flags.to}":`),
      ...changes.slice(0, MOST_LISTED).map(({ status, path }) => line(`  ${status.padEnd(8)} ${path}`)),
      ...(changes.length > MOST_LISTED ? [line(`  and ${changes.length - MOST_LISTED} more`)] : []),
      line(`To undo this: untildone restore ${folder.id} --to ${from.slice(0, 10)}`),
    ]);
  }
  if (blocked.length === 0) return 0;
  const why = `Not restored, because of ignored files in the way or a read-only folder: ${someOf(blocked)}. Fix that, and restore again.`;
  print([line(why, "bad")], process.stderr);
  return EXIT_CODES.failed;
}
