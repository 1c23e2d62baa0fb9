import { execa } from "execa";
import { withoutProviderKeys } from "../../util/secrets.ts";
import type { Probe } from "./probe.ts";

export const gitProbe: Probe = async () => {
  const { failed, stdout } = await execa("git", ["--version"], {
    reject: false,
    stdin: "ignore",
    env: withoutProviderKeys(),
    extendEnv: false,
  });
  return [
    failed
      ? { name: "git", status: "problem", detail: "Not found, and snapshots need it. Install git." }
      : { name: "git", status: "ok", detail: stdout.replace("git version ", "") },
  ];
};
