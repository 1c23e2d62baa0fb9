import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { makeFolder, removeFolder, writeFiles } from "../../support/files.ts";
import { needs } from "../../support/programs.ts";
import { scratch } from "../../support/scratch.ts";
import { PROJECTS } from "./projects.ts";

const NOBODY = 65534;
const IS_ROOT = process.getuid() === 0;
const NOT_INHERITED =
  /^(XDG_|npm_(?!config_cafile)|CARGO_|GOPATH$|GO(MOD)?CACHE$|PIP_CACHE_DIR$|VIRTUAL_ENV$|NODE_TEST|TMPDIR$)/;

/** What every user can run, though the originals may be in a home folder that only root can enter. */
let tools = "";

beforeAll(async () => {
  tools = makeFolder();
  chmodSync(tools, 0o755);
  const entryPoints = [join(import.meta.dirname, "one-command.ts")];
  buildSync({
    entryPoints,
    outfile: join(tools, "one.mjs"),
    bundle: true,
    platform: "node",
    format: "esm",
    // Some of what execa uses is CommonJS.
    banner: { js: 'const require = process.getBuiltinModule("module").createRequire(import.meta.url);' },
    external: ["*/yaml-document.ts"],
  });
  const copy = 'cp -RLl "$@" || cp -RLf "$@"';
  await execa("sh", ["-c", copy, "sh", process.execPath, join(tools, "node")]);
  const rust = await execa("rustc", ["--print", "sysroot"], { reject: false });
  if (rust.failed || rust.stdout === "/usr") return;
  await execa("sh", ["-c", copy, "sh", join(rust.stdout, "bin"), join(rust.stdout, "lib"), tools]);
});
afterAll(() => removeFolder(tools));

/** Runs `line` in a project, for a user whose home is new and empty. */
async function asUser(uid, files, line, ...readOnly) {
  const home = scratch();
  // Go leaves its modules read-only.
  onTestFinished(() => execa("chmod", ["-R", "u+w", home]));
  const cwd = join(home, "project");
  writeFiles(cwd, files);
  const other = uid === process.getuid() ? {} : { uid, gid: uid };
  if (other.uid) await execa("chown", ["-R", `${uid}:${uid}`, home]);
  const env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !NOT_INHERITED.test(name))),
    HOME: home,
    PATH: `${tools}/bin:${process.env.PATH}`,
    // Java takes the home folder from the user database, and not from HOME.
    MAVEN_OPTS: `${process.env.MAVEN_OPTS ?? ""} -Duser.home=${home}`,
  };
  const args = [join(tools, "one.mjs"), line, ...readOnly];
  const { stdout, stderr } = await execa(join(tools, "node"), args, { cwd, env, extendEnv: false, ...other });
  expect(stderr).toBe("");
  return { home, ...JSON.parse(stdout) };
}

describe.each(
  IS_ROOT
    ? [
        ["root", 0],
        ["an ordinary user", NOBODY],
      ]
    : [["an ordinary user", process.getuid()]],
)("as %s", (_, uid) => {
  test("commands keep the user's id, and the guards hold", async (context) => {
    needs(context, "bwrap");
    const files = { "a.test.js": "old", "../.ssh/id": "made-up" };
    const line =
      "exec 2>&-; id -u; for f in a.test.js b.test.js ../outside /tmp/own; do touch $f && echo $f; done; cat ~/.ssh/id";
    expect((await asUser(uid, files, line, "a.test.js")).output).toBe(`${uid}\nb.test.js\n/tmp/own\n`);
  });

  for (const [name, { programs, files, line, passed, cache }] of Object.entries(PROJECTS))
    test(`a ${name} project builds and tests with no configuration`, {
      timeout: 300_000,
    }, async (context) => {
      needs(context, "bwrap", ...programs);
      const { home, exitCode, output, blocked } = await asUser(uid, files, line);
      expect(output).toMatch(passed);
      expect(output).not.toMatch(/read-only file system|cache has been disabled/i);
      expect([exitCode, blocked]).toEqual([0, undefined]);
      expect(existsSync(join(home, cache))).toBe(true);
    });
});
