// Fails if two sibling folders import each other, at any depth. Biome holds the layers, and cycles between files.

import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";

const RELATIVE_IMPORT = /\b(?:from|import)\s*\(?\s*"(\.[^"]+)"/g;

const [root = "src"] = process.argv.slice(2);

/** By a folder and its sibling, the imports that lead from the one into the other. */
const crossings = new Map<string, string[]>();

for (const name of readdirSync(root, { recursive: true, encoding: "utf8" }).sort()) {
  if (!/\.[cm]?tsx?$/.test(name)) continue;
  const file = join(root, name);
  for (const [, specifier = ""] of readFileSync(file, "utf8").matchAll(RELATIVE_IMPORT)) {
    const target = join(dirname(file), specifier);
    const key = siblingsHolding(file, target)?.join("\n");
    if (key) crossings.set(key, [...(crossings.get(key) ?? []), `  ${file} imports ${target}`]);
  }
}

for (const [key, imports] of crossings) {
  const [from = "", to = ""] = key.split("\n");
  const back = crossings.get(`${to}\n${from}`);
  // The direction with fewer imports is the likelier mistake.
  if (!back || (imports.length - back.length || from.localeCompare(to)) > 0) continue;
  console.error(
    `${from} and ${to} import each other. Move what both need below them.\n${imports.join("\n")}`,
  );
  process.exitCode = 1;
}

/** The folders at which the two files' paths part. Undefined if one file lies beside the other's folder. */
function siblingsHolding(one: string, other: string): string[] | undefined {
  const [left, right] = [dirname(one).split(sep), dirname(other).split(sep)];
  const depth = left.findIndex((step, at) => step !== right[at]);
  if (depth < 0 || depth === right.length) return undefined;
  return [left, right].map((steps) => steps.slice(0, depth + 1).join(sep));
}
