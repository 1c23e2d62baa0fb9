import { collectGarbage } from "../../../client/stored/gc.ts";
import { collectBatches } from "../../../fleet/gc.ts";
import { plural } from "../../../util/format.ts";
import { Duration } from "../../../util/quantities.ts";
import { validate } from "../../../util/validate.ts";
import { line } from "../../text/line.ts";
import type { Invocation } from "../action.ts";
import { print, printJson } from "../print.ts";

export async function gc({ flags }: Invocation<{ olderThan: string; dryRun?: boolean }>): Promise<void> {
  const { olderThan, dryRun = false } = flags;
  const olderThanSeconds = /^0[smhd]?$/.test(olderThan)
    ? 0
    : validate(Duration, olderThan, () => "--older-than");
  const { removed, kept } = await collectGarbage({ olderThanSeconds, dryRun });
  const folders = await collectBatches({ olderThanSeconds, dryRun });
  if (flags.json) return printJson({ removed, kept, folders, dry_run: dryRun });

  const total = sizeText(removed.reduce((sum, { bytes }) => sum + bytes, 0));
  print([
    ...folders.map((path) => line(`${dryRun ? "Would remove" : "Removed"} ${path}`)),
    ...removed.map(({ run, bytes }) => line(`  ${run}  ${sizeText(bytes)}`)),
    ...kept.map(({ run, reason }) => line(`Kept ${run}: ${reason}`, "warning")),
    removed.length > 0
      ? line(`${dryRun ? "Would remove" : "Removed"} ${plural(removed.length, "run")}, ${total}.`)
      : line(`No run to remove that has been idle for ${olderThan}. Choose another age with --older-than.`),
  ]);
}

function sizeText(bytes: number): string {
  return bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}
