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
  const { tree, from, changes, blocked, ignored } = await restoreRun(folder, flags.to);
  if (flags.json) printJson({ run: folder.id, tree, from, files: changes, blocked, ignored });
  else if (from === tree) print([line(`The files are already as they were at "${flags.to}".`)]);
  else if (changes.length > 0) {
    print([
      line(`Restored ${plural(changes.length, "file")} to "${flags.to}":`),
      ...changes.slice(0, MOST_LISTED).map(({ status, path }) => line(`  ${status.padEnd(8)} ${path}`)),
      ...(changes.length > MOST_LISTED ? [line(`  and ${changes.length - MOST_LISTED} more`)] : []),
      line(`To undo this: untildone restore ${folder.id} --to ${from.slice(0, 10)}`),
    ]);
  }
  for (const { path, reinstall } of flags.json ? [] : ignored) {
    const how = reinstall
      ? `To reinstall it: ${reinstall}`
      : "Build or install it again if you need it as it was.";
    print([
      line(`${path} has changed too, but is ignored, so no snapshot can put it back. ${how}`, "warning"),
    ]);
  }
  if (blocked.length === 0) return 0;
  const why = `Not restored, because of ignored files in the way or a read-only folder: ${someOf(blocked)}. Fix that, and restore again.`;
  print([line(why, "bad")], process.stderr);
  return EXIT_CODES.failed;
}
