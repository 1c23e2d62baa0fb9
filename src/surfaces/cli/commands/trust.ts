import { UsageError } from "../../../config/errors.ts";
import { PROJECT_FILES, readProjectFile } from "../../../config/settings/file.ts";
import { keysNeedingTrust } from "../../../config/settings/harmless.ts";
import { userSettings } from "../../../config/settings/load.ts";
import { grantTrust, revokeTrust } from "../../../config/settings/trust.ts";
import { line } from "../../text/line.ts";
import type { Invocation } from "../action.ts";
import { print, printJson } from "../print.ts";

export async function trust({ here, flags }: Invocation<{ revoke?: boolean }>): Promise<void> {
  if (flags.revoke) {
    revokeTrust(here);
    if (flags.json) printJson({ workspace: here, trusted: false });
    else print([line(`The settings of ${here} are not trusted. Runs that have started keep theirs.`)]);
    return;
  }

  const file = await readProjectFile(here);
  if (!file) throw new UsageError(`There is nothing to trust: ${here} has no ${PROJECT_FILES[0]}.`);
  const keys = keysNeedingTrust(file.settings, await userSettings());
  grantTrust(here, file.text);
  if (flags.json) return printJson({ workspace: here, trusted: true, file: file.name, keys });
  print([
    line(`Trusted ${file.name} in ${here}, until it changes.`, "good"),
    line(keys.length > 0 ? "New runs here now also take:" : "Nothing in it needed trust."),
    ...keys.map((key) => line(`  ${key}: ${JSON.stringify(Reflect.get(file.settings, key))}`)),
    line("To take it back: untildone trust --revoke", "quiet"),
  ]);
}
