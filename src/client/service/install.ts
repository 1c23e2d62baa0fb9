import { existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { COMMAND } from "../../run/supervisor/roles.ts";
import { writeAtomically } from "../../util/atomic-file.ts";
import { configFolder, stateFolder } from "../../util/folders.ts";
import { type ServiceKind, serviceKind } from "./definitions.ts";

const KEY_FILE_TEXT = `# Variables for the runs that are resumed after a reboot, one NAME=value a line.
# OPENAI_API_KEY=
`;

/** No shell's profile is read at boot, so a key comes from this file. Only the user ever writes one there. */
export function serviceKeyFile(): string {
  return join(configFolder(), "service.env");
}

/** Has `resume --all` run after each reboot, with this Node, this PATH and this state folder. */
export function installService(kind = serviceKind()): ServiceKind {
  const keys = serviceKeyFile();
  for (const path of [keys, kind.link ?? kind.file]) mkdirSync(dirname(path), { recursive: true });
  if (!existsSync(keys)) writeFileSync(keys, KEY_FILE_TEXT, { mode: 0o600, flag: "wx" });
  const argv = [process.execPath, `--env-file=${keys}`, COMMAND, "resume", "--all"];
  const env = {
    PATH: process.env.PATH ?? "/usr/bin:/bin",
    UNTILDONE_HOME: stateFolder(),
    XDG_CONFIG_HOME: dirname(configFolder()),
  };
  writeAtomically(kind.file, kind.text({ argv, env }));
  if (kind.link) {
    // What `systemctl --user enable` does, without needing a session to talk to.
    rmSync(kind.link, { force: true });
    symlinkSync(kind.file, kind.link);
  }
  return kind;
}

/** False if it was not installed. Live runs go on, and the key file stays: it is the user's. */
export function uninstallService({ file, link } = serviceKind()): boolean {
  const wasInstalled = existsSync(file);
  if (link) rmSync(link, { force: true });
  rmSync(file, { force: true });
  return wasInstalled;
}
