import { existsSync } from "node:fs";
import { execa } from "execa";

/** End-to-end tests drive the built command, so it must be as new as the source. `NO_BUILD=1` says that it is. */
export default async function buildOnce() {
  if (process.env.NO_BUILD && existsSync("dist/probes")) return;
  await execa("node", ["scripts/build.mjs", "--no-types"], { stdio: "inherit" });
}
