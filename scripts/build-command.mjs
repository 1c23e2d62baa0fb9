import { createHash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { join } from "node:path";
import { build } from "esbuild";

const require = createRequire(import.meta.url);
const WARNS_IF_READ = /^[FRWX]_OK$/;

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
    plugins: [builtinsByRequire, lockWithoutSearch, packagesAtRunTime(external), ...(options.plugins ?? [])],
  });
  const body = asAscii(outputFiles[0].text.replace(/^#!.*/, ""));
  const command = `(async function (require, importPackage, importMetaUrl) { "use strict";${body}})\n`;
  mkdirSync(dist, { recursive: true });
  writeFileSync(join(dist, "command.js"), command);

  await build({
    ...options,
    entryPoints: ["src/surfaces/cli/start.ts"],
    outfile: join(dist, "cli.js"),
    define: { BUNDLE_HASH: JSON.stringify(createHash("sha256").update(command).digest("hex")) },
    plugins: [builtinsByRequire],
  });
  return Object.keys(metafile.inputs);
}

/** An `import` evaluates every export of a module of Node's, and so loads all that Node keeps back until it is used. */
const builtinsByRequire = {
  name: "builtins-by-require",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^[a-z]/ }, ({ path, kind, importer }) => {
      if (kind !== "import-statement" || !isBuiltin(path)) return undefined;
      // A copy for each package, so that one which takes every export makes no other wait for them.
      const user = /.*node_modules\/((@[^/]+\/)?[^/]+)/.exec(importer)?.[1] ?? "untildone";
      return {
        path: `node:${path.replace(/^node:/, "")}`,
        suffix: `?${user}`,
        namespace: "builtin",
        sideEffects: false,
      };
    });
    onLoad({ filter: /./, namespace: "builtin" }, ({ path }) => {
      const lazily = (member) => `/* @__PURE__ */ (() => process.getBuiltinModule("${path}")${member})()`;
      const names = Object.keys(require(path)).filter(
        (name) => /^\w+$/.test(name) && !WARNS_IF_READ.test(name),
      );
      const exports = names.map((name) => `export const ${name} = ${lazily(`.${name}`)};`);
      return { contents: [`export default ${lazily("")};`, ...exports].join("\n") };
    });
  },
};

/** A script cannot hold an `import` of either kind. `external` is as esbuild takes it. */
function packagesAtRunTime(external) {
  const filter = new RegExp(`^(${external.join("|").replaceAll("*", ".*")})(/|$)`);
  return {
    name: "packages-at-run-time",
    setup({ onResolve, onLoad }) {
      onResolve({ filter }, ({ path, kind }) =>
        kind.includes("import") ? { path, namespace: kind } : { path, external: true },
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

/** The package's own search for its binary takes a tenth of our start. It stays as the way for unusual systems. */
const lockWithoutSearch = {
  name: "lock-without-search",
  setup({ onResolve, onLoad }) {
    const name = "fs-native-extensions";
    onResolve({ filter: /^fs-native-extensions$/ }, ({ kind }) =>
      kind === "import-statement" ? { path: require.resolve(name) } : undefined,
    );
    onLoad({ filter: /fs-native-extensions\/binding\.js$/ }, () => ({
      contents: `
        const inPackage = (path) => require(require.resolve("${name}").replace(/index\\.js$/, path));
        try {
          module.exports = inPackage(\`prebuilds/\${process.platform}-\${process.arch}/${name}.node\`);
        } catch {
          module.exports = inPackage("binding.js");
        }`,
    }));
  },
};

/** One wider character would double the memory that the source takes. esbuild leaves those in regular expressions. */
function asAscii(code) {
  return code.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
