import { existsSync } from "node:fs";
import type { Warn } from "../store/warn.ts";
import type { Declaration, Declared, Kind } from "./declared.ts";
import { atOrigin, type Place } from "./place.ts";
import { sourcesOf } from "./sources.ts";

/** The declarations that may be acted on: the user's own, and those of the project that the user trusts. */
export async function declarationsOf(place: Place, warn: Warn): Promise<Record<Kind, Declaration[]>> {
  const all = await everyDeclaration(place, ["hooks", "mcp"], warn);
  for (const declared of all) if (declared.trust !== "trusted") warn(distrustOf(declared));
  const trusted = (kind: Kind): Declaration[] =>
    all.filter(({ trust, runs }) => trust === "trusted" && runs.some((one) => one.kind === kind));
  return { hooks: trusted("hooks"), mcp: trusted("mcp") };
}

/** Trusted or not. */
export async function everyDeclaration(
  place: Place,
  kinds: readonly Kind[],
  warn: Warn,
): Promise<Declared[]> {
  const files = (await sourcesOf(place, warn)).flatMap((source) =>
    [...new Set(kinds.flatMap((kind) => source[kind]))]
      .filter((path) => existsSync(path) || existsSync(atOrigin(place, path)))
      .map((path) => ({ source, path })),
  );
  if (files.length === 0) return [];
  const { readDeclared } = await import("./declared.ts");
  return files
    .flatMap(({ source, path }) => readDeclared(place, source, path, warn) ?? [])
    .filter(({ runs }) => runs.some(({ kind }) => kinds.includes(kind)));
}

function distrustOf({ name, trust, runs }: Declared): string {
  const what = [...new Set(runs.map(({ kind }) => (kind === "mcp" ? "MCP servers" : kind)))].join(" and ");
  const why =
    trust === "changed" ? ", or what it starts, has changed since you trusted it" : " is not trusted";
  return `${name}${why}, so its ${what} are left out. To use them, read it and type: untildone trust`;
}
