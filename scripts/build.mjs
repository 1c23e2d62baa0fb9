import { createHash } from "node:crypto";
import { cpSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { execa } from "execa";
import { buildCommand } from "./build-command.mjs";
import { buildSchemas } from "./build-schemas.mjs";
import { writeLicences } from "./licences.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const { version } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));

rmSync(join(root, "dist"), { recursive: true, force: true });

// Bundled, because loading the dependencies file by file would triple the time to start.
const bundled = {
  absWorkingDir: root,
  bundle: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  loader: { ".md": "text" },
  // Two find a binary beside their own files. Ink names the third, and never loads it here. The rest are optional peers.
  external: ["@vscode/ripgrep", "fs-native-extensions", "react-devtools-core", "@temporalio/*"],
  define: {
    BUILD: JSON.stringify({
      version,
      fold: hashOf(join(root, "src/schema")),
      source: hashOf(join(root, "src")),
    }),
    // React's development build is slower, and keeps a record of every render.
    "process.env.NODE_ENV": '"production"',
  },
  // Names stay, so that a stack trace can be read. The licences are in a file of their own.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  legalComments: "none",
  logLevel: "warning",
};
const inCommand = await buildCommand(bundled);
const library = await build({
  ...bundled,
  entryPoints: { index: "src/index.ts" },
  outdir: "dist",
  splitting: true,
  metafile: true,
  banner: {
    js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
  },
});
// A fleet's worker hands this to Temporal, in whose sandbox nothing of Node's exists.
await build({ ...bundled, entryPoints: ["src/fleet/temporal/workflow.ts"], outdir: "dist" });
writeLicences(root, [...inCommand, ...Object.keys(library.metafile.inputs)]);

await buildPage();
await buildSchemas(bundled);
await buildProbes(join(root, "src/checks/reports/probes"), join(root, "dist/probes"));

if (!process.argv.includes("--no-types")) {
  const tsc = await execa("tsc", {
    cwd: root,
    preferLocal: true,
    localDir: root,
    stdio: "inherit",
    reject: false,
  });
  // With an exit code it has printed its own errors, which a stack trace would only bury.
  if (tsc.exitCode === undefined) throw tsc;
  process.exitCode = tsc.exitCode;
  keepLibraryTypes(join(root, "dist/types"));
}

/** The entry's types lead to no others. */
function keepLibraryTypes(folder) {
  const library = ["types", "settings", "run-goal", "define-tool"].map((name) => `surfaces/library/${name}`);
  const kept = ["index", "surfaces/schemas/stable", ...library].map((name) => `${name}.d.ts`);
  for (const path of readdirSync(folder, { recursive: true })) {
    if (!kept.some((file) => file.startsWith(path)))
      rmSync(join(folder, path), { recursive: true, force: true });
  }
}

/** The script of `serve`'s page. It shares modules with the command, and uses none of their imports from Node. */
async function buildPage() {
  const withoutNode = {
    name: "without-node",
    setup: ({ onResolve }) => onResolve({ filter: /^node:/ }, () => ({ external: true, sideEffects: false })),
  };
  await build({
    absWorkingDir: root,
    entryPoints: { page: "src/surfaces/page/browser/main.ts" },
    outdir: "dist",
    bundle: true,
    minify: true,
    plugins: [withoutNode],
    format: "esm",
    target: "es2023",
    logLevel: "warning",
  });
}

/** Probes run inside test runners. Each stays a file of its own, so that a process loads only those it needs. */
async function buildProbes(from, to) {
  const node = join(from, "node");
  cpSync(from, to, { recursive: true, filter: (path) => path !== node });

  // esbuild rewrites the path of an import only when it bundles, so it bundles with everything left out.
  const keepApart = {
    name: "keep-apart",
    setup: ({ onResolve }) =>
      onResolve({ filter: /^\./ }, ({ path }) => ({ path: path.replace(/\.c?ts$/, ".cjs"), external: true })),
  };
  const compile = (sources, format, extension) =>
    build({
      absWorkingDir: root,
      entryPoints: readdirSync(node)
        .filter((file) => sources.test(file))
        .map((file) => join(node, file)),
      outdir: join(to, "node"),
      outExtension: { ".js": extension },
      bundle: true,
      plugins: [keepApart],
      format,
      platform: "node",
      // They run under the project's Node, which may be older than ours.
      target: "node16",
      logLevel: "warning",
    });
  await Promise.all([compile(/\.c?ts$/, "cjs", ".cjs"), compile(/\.mts$/, "esm", ".mjs")]);
}

function hashOf(folder) {
  const hash = createHash("sha256");
  for (const file of readdirSync(folder, { recursive: true }).sort()) {
    if (file.endsWith(".ts")) hash.update(readFileSync(join(folder, file)));
  }
  return hash.digest("hex").slice(0, 16);
}
