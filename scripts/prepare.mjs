import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";

// A global install from a git URL runs this script without the dev dependencies that the build needs.
if (!existsSync("node_modules/esbuild")) {
  const flags = ["--include=dev", "--ignore-scripts", "--global=false", "--prefix", process.cwd()];
  execFileSync("npm", ["ci", ...flags], { stdio: ["ignore", 2, 2] });
}
await import("./build.mjs");
