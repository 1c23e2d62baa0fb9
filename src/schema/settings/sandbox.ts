import * as z from "zod";
import { listOf } from "../../util/validate.ts";
import { setting } from "../setting.ts";

/** Absolute, under `~`, or relative to the workspace. */
const Paths = listOf(z.string().regex(/^[^\0]+$/, "expected a path"));

/** What commands and checks can touch, and which secrets the model's commands get. */
export const sandboxSettings = {
  sandbox: setting(z.enum(["auto", "on", "off"], { error: "expected auto, on or off" }), {
    help: "`auto` uses the sandbox where it works, `on` requires it, `off` never uses it",
    default: "`auto`",
    see: "sandbox.md",
    flag: { group: "Sandbox", value: "<auto|on|off>" },
  }),
  network: setting(z.enum(["on", "off"], { error: "expected on or off" }), {
    help: "`off` cuts commands off from the network",
    default: "`on`",
    flag: { group: "Sandbox", value: "<on|off>" },
  }),
  sandbox_write: setting(Paths, {
    help: "more paths that commands may write",
    flag: { group: "Sandbox", value: "<path>" },
  }),
  sandbox_read: setting(Paths, {
    help: "hidden paths that commands may read",
    flag: { group: "Sandbox", value: "<path>" },
  }),
  sandbox_socket: setting(Paths, {
    help: "sockets that commands may connect to",
    flag: { group: "Sandbox", value: "<path>" },
  }),
  pass_env: setting(listOf(z.string().regex(/^[^\s=]+$/, "expected the name of a variable, with no value")), {
    help: "secret variables that the model's commands get",
    flag: { group: "Sandbox", value: "<name>" },
  }),
};

export type SandboxSettings = Partial<z.output<z.ZodObject<typeof sandboxSettings>>>;
