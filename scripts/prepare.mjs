import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";

// In a fresh clone, `npm install --global .` and `npm pack` come here without the dev dependencies.
if (!existsSync("node_modules/esbuild")) {
  const flags = ["--include=dev", "--ignore-scripts", "--global=false", "--prefix", process.cwd()];
  execFileSync("npm", ["ci", ...flags], { stdio: ["ignore", 2, 2] });
}
await import("./build.mjs");
