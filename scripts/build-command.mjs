import { mkdirSync, writeFileSync } from "node:fs";
import { builtinModules } from "node:module";
import { join } from "node:path";
import { build } from "esbuild";

/**
 * Builds dist/command.js, the whole command as one function, and dist/cli.js, which calls it. V8 can keep the
 * compiled code of a plain script, and not of a module. What the source imports on demand still runs on demand.
 * `options` are esbuild's, as for the library. Gives the files that went in.
 */
export async function buildCommand({ external, define, ...options }) {
  const dist = join(options.absWorkingDir, "dist");
  const { outputFiles, metafile } = await build({
    ...options,
    entryPoints: ["src/surfaces/cli/main.ts"],
    write: false,
    metafile: true,
    define: { ...define, "import.meta.url": "importMetaUrl" },
    supported: { "dynamic-import": false },
    plugins: [loadedAtRunTime([...external, "node:*", ...builtinModules])],
  });
  const body = outputFiles[0].text.replace(/^#!.*/, "");
  mkdirSync(dist, { recursive: true });
  writeFileSync(
    join(dist, "command.js"),
    `(async function (require, importPackage, importMetaUrl) { "use strict";${body}})\n`,
  );
  await build({ ...options, entryPoints: ["src/surfaces/cli/start.ts"], outfile: join(dist, "cli.js") });
  return Object.keys(metafile.inputs);
}

/** A script cannot hold an `import` of either kind. `names` are as esbuild's `external` takes them. */
function loadedAtRunTime(names) {
  const filter = new RegExp(`^(${names.join("|").replaceAll("*", ".*")})$`);
  return {
    name: "loaded-at-run-time",
    setup({ onResolve, onLoad }) {
      onResolve({ filter }, ({ path, kind }) =>
        kind.includes("import") ? { path, namespace: kind, sideEffects: false } : { path, external: true },
      );
      onLoad({ filter: /./, namespace: "import-statement" }, ({ path }) => ({
        contents: `module.exports = require("${path}");`,
      }));
      // A module that exports `then` is awaited as a promise. Before 22.12, Node 22 cannot `require` a module.
      onLoad({ filter: /./, namespace: "dynamic-import" }, ({ path }) => ({
        contents: `export const then = (resolve, reject) => importPackage("${path}").then(resolve, reject);`,
      }));
    },
  };
}
