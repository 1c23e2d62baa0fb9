import { existsSync, readFileSync, statSync } from "node:fs";
import { parseEnv } from "node:util";
import { locate, neededVariables } from "../../model/endpoint.ts";
import { userSettings } from "../../store/settings/load.ts";
import { shellWord } from "../../util/format.ts";
import { serviceKind } from "../service/definitions.ts";
import { serviceKeyFile } from "../service/install.ts";
import type { Finding, Probe, SetUp } from "./probe.ts";

/** Whether a crashed run would go on after a reboot, and find its key. */
export const serviceProbe: Probe = async (setUp) => {
  const found = (status: Finding["status"], detail: string): Finding[] => [
    { name: "service", status, detail },
  ];
  const [{ file }, keys] = [serviceKind(), serviceKeyFile()];
  if (!existsSync(file))
    return found("ok", "Not installed. To resume crashed runs after a reboot: untildone service install");
  if (!existsSync(keys))
    return found("warning", `${keys} is gone, so it cannot start. Type: untildone service install`);
  if (!readFileSync(file, "utf8").includes(process.execPath))
    return found("warning", "It starts another Node than this one. Type: untildone service install");

  const given: Record<string, string | undefined> = { ...parseEnv(readFileSync(keys, "utf8")) };
  const missing = (await keysInUse(setUp)).filter((name) => !given[name]);
  if (missing.length > 0)
    return found(
      "warning",
      `After a reboot ${missing.join(" and ")} will not be set. Add ${missing[0]}=… to ${keys}`,
    );
  if (statSync(keys).mode & 0o077)
    return found("warning", `Others can read its keys. Type: chmod 600 ${shellWord(keys)}`);
  return found("ok", "Installed, and it has every key that this model needs.");
};

/** A key that is optional counts if it is set now: the server probably wants it. */
async function keysInUse({ settings, workspace }: SetUp): Promise<string[]> {
  try {
    const endpoints = Object.values({ ...locate(settings, await userSettings(workspace)) });
    const names = endpoints.flatMap((endpoint) => {
      if (!endpoint) return [];
      const { keyVariable } = endpoint;
      return [
        ...neededVariables(endpoint),
        ...(keyVariable && process.env[keyVariable] ? [keyVariable] : []),
      ];
    });
    return [...new Set(names)];
  } catch {
    // The model's own probe says what is wrong with it.
    return [];
  }
}
