import { execa } from "execa";

/** End-to-end tests drive the built command, so it must be as new as the source. */
export default async function buildOnce() {
  await execa("node", ["scripts/build.mjs", "--no-types"], { stdio: "inherit" });
}
