import * as z from "zod";
import { listOf } from "../../util/validate.ts";

/** Absolute, under `~`, or relative to the workspace. */
const Paths = listOf(z.string().regex(/^[^\0]+$/, "expected a path"));

/** What commands and checks can touch, and which secrets the model's commands get. */
export const sandboxSettings = {
  sandbox: z.enum(["auto", "on", "off"], { error: "expected auto, on or off" }),
  network: z.enum(["on", "off"], { error: "expected on or off" }),
  sandbox_write: Paths,
  sandbox_read: Paths,
  sandbox_socket: Paths,
  pass_env: listOf(z.string().regex(/^[^\s=]+$/, "expected the name of a variable, with no value")),
};

export type SandboxSettings = Partial<z.output<z.ZodObject<typeof sandboxSettings>>>;
