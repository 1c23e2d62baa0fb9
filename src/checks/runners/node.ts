import { join } from "node:path";
import { records } from "../reports/records.ts";
import type { Runner } from "./runner.ts";

/** A script that sets NODE_OPTIONS has dropped the probe. Under the permission model Node could not read it. */
const SHIM = `
case " $* \${NODE_OPTIONS-}" in
  *" --permission"* | *" --experimental-permission"*) withdraw ;;
  *"$watch_preload"*) ;;
  *) export NODE_OPTIONS="$watch_preload\${NODE_OPTIONS:+ $NODE_OPTIONS}" ;;
esac`;

/** A task that is replayed from a cache runs no test, and so proves nothing. */
const NO_REPLAY = { TURBO_FORCE: "true", NX_SKIP_NX_CACHE: "true" };

/** The scripts of package.json, node:test, and what all runners under Node share. */
export const node: Runner = {
  name: "node:test",
  language: "JavaScript",
  toolchain: { program: "node", files: /^package\.json$|\.[cm]?[jt]sx?$/ },
  detect: {
    tests: (project) => project.script("test"),
    types: (project) =>
      project.script("typecheck", "type-check", "check-types") ??
      (project.has("tsconfig.json") && "npx --no -- tsc --noEmit"),
    lint: (project) =>
      project.script("lint") ||
      (project.has("biome.json", "biome.jsonc") && "npx --no -- biome lint") ||
      (project.hasFileLike(".", /^(eslint\.config\.|\.eslintrc)/) && "npx --no -- eslint ."),
  },
  manifests: /^package\.json$/,
  testFiles: /[._-](test|spec)(-d)?\.[cm]?[jt]sx?$|^test(-.*)?\.[cm]?[jt]s$/,
  // `t.test("title")` declares a test, and `pattern.test(text)` does not.
  declaration: /(?<![\w.])(test|it)(\.\w+)*[(`]|\.test\(\s*["'`]/,
  configuration: [
    {
      files: /((ava|node)\.config\.\w+|\.(taprc|c8rc|nycrc)(\.\w+)?)$/,
      keys: { "package.json": ["ava", "tap", "c8", "nyc"] },
    },
  ],
  linters: [
    { programs: /^(tsc|tsgo|vue-tsc)$/, files: /[tj]sconfig(\.[\w.-]+)?\.json$/ },
    {
      programs: /^eslint$/,
      files: /(eslint\.config\.\w+|\.eslintrc(\.\w+)?|\.eslintignore|eslint-suppressions\.json)$/,
      keys: { "package.json": ["eslintConfig", "eslintIgnore"] },
    },
    { programs: /^(@biomejs\/)?biome$/, files: /\.?biome\.jsonc?$/ },
    { programs: /^oxlint$/, files: /\.oxlintrc\.json$/ },
    {
      programs: /^prettier$/,
      files: /(\.prettier(rc(\.\w+)?|ignore)|prettier\.config\.\w+)$/,
      keys: { "package.json": ["prettier"] },
    },
  ],
  cannotStart: [
    /^npm (error|ERR!) (Missing script|enoent Could not read package\.json|could not determine executable|npx canceled).*/im,
    /^.*ERR_PNPM_NO_(SCRIPT|IMPORTER_MANIFEST_FOUND).*/m,
    /^error Command ".*" not found.*/m,
  ],
  watch: (check) => ({
    ...records(check),
    shims: { node: SHIM },
    env: {
      ...NO_REPLAY,
      NODE_OPTIONS: [preloadOption(check.scratch), process.env.NODE_OPTIONS].filter(Boolean).join(" "),
    },
  }),
};

/** The part of NODE_OPTIONS that loads the probes. */
export function preloadOption(scratch: string): string {
  return `--require "${join(scratch, "node/preload.cjs").replace(/["\\]/g, "\\$&")}"`;
}
