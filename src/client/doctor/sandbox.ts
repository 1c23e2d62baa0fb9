import { requiredBy, whyNoSandbox } from "../../run/shell.ts";
import type { Probe } from "./probe.ts";

export const sandboxProbe: Probe = async ({ workspace, settings }) => {
  const name = "sandbox";
  const why =
    settings.sandbox === "off" ? "the settings turn it off." : await whyNoSandbox({ workspace, settings });
  if (why === undefined) {
    const kind = process.platform === "darwin" ? "Seatbelt" : "bubblewrap";
    return [{ name, status: "ok", detail: `${kind}, network ${settings.network ?? "on"}` }];
  }
  const flag = requiredBy(settings);
  return [
    flag
      ? { name, status: "problem", detail: `${flag} needs it, but ${why}` }
      : { name, status: "warning", detail: `Runs will not be sandboxed: ${why}` },
  ];
};
