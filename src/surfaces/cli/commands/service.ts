import { installService, serviceKeyFile, uninstallService } from "../../../client/service/install.ts";
import { line } from "../../text/line.ts";
import { field } from "../../text/summary.ts";
import type { Invocation } from "../action.ts";
import { print, printJson } from "../print.ts";

export function install({ flags }: Invocation): void {
  const { file, advice } = installService();
  if (flags.json) printJson({ installed: true, file, key_file: serviceKeyFile() });
  else {
    print([
      line(`Wrote ${file}, which resumes crashed runs after a reboot.`),
      line(advice),
      line(`Keys are never stored with a run, so put your model's key in ${serviceKeyFile()}`),
      field("Next", "untildone doctor", "strong"),
    ]);
  }
}

export function uninstall({ flags }: Invocation): void {
  const wasInstalled = uninstallService();
  if (flags.json) printJson({ installed: false });
  else if (wasInstalled) print([line(`Removed the service. Any keys are still in ${serviceKeyFile()}`)]);
  else print([line("The service is not installed.")]);
}
