import { existsSync, lstatSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test, vi } from "vitest";
import { makeCopy, surveyAgain, surveyStart } from "../../../src/checks/copy/copy.ts";
import { Shell } from "../../../src/process/shell.ts";
import { Snapshots } from "../../../src/workspace/snapshots.ts";
import { monorepo, nodeWithDependency, rust } from "../../e2e/tables/projects.ts";
import { commitAll, git, writeFiles } from "../../support/files.ts";
import { needs } from "../../support/programs.ts";
import { scratch } from "../../support/scratch.ts";

const LARGE = "1".repeat(100_000);

const sh = async (cwd, line, env) => (await execa("bash", ["--norc", "-ec", line], { cwd, env })).stdout;

async function started({ files, prepare = ":" }) {
  const workspace = scratch(files);
  commitAll(workspace);
  await sh(workspace, prepare);
  const snapshots = new Snapshots(join(scratch(), "store"), workspace);
  const survey = await surveyStart({ workspace, snapshots, tree: await snapshots.take() });
  let start = JSON.parse(JSON.stringify(survey));
  const { signal } = new AbortController();
  const copy = async (setup) => {
    const shell = new Shell();
    onTestFinished(() => shell.close());
    return makeCopy({ workspace, snapshots, tree: await snapshots.take(), start, setup, shell, signal });
  };
  /** The user runs `line` while the run lies still. */
  const meanwhile = async (line) => {
    const since = Date.now() + 1;
    await sh(workspace, `sleep 0.05; ${line}`);
    start = await surveyAgain({ workspace, snapshots, tree: await snapshots.take() }, start, since);
  };
  return { workspace, copy, meanwhile };
}

const listing = (folder) => sh(folder, "find . -type f ! -path './.git/*' -exec cksum {} + | sort");

test("ignored files of the start are reused, large ones by a link, and those made since are absent, also inside a reused folder", async () => {
  const files = { ".gitignore": ".env\ndata\n*.tmp\n", ".env": "A=1", "data/old.csv": LARGE, "a.txt": "a" };
  const { workspace, copy } = await started({ files });
  writeFiles(workspace, { "new.tmp": "", "data/new.csv": "2", "b.txt": "b" });
  const { path, weaknesses, dependencies, dispose } = await copy();
  expect(readdirSync(path).sort()).toEqual([".env", ".git", ".gitignore", "a.txt", "b.txt", "data"]);
  expect(readdirSync(join(path, "data"))).toEqual(["old.csv"]);
  expect(readFileSync(join(path, ".env"), "utf8")).toBe("A=1");
  expect(realpathSync(join(path, "data/old.csv"))).toBe(join(workspace, "data/old.csv"));
  expect([weaknesses, dependencies]).toEqual([[], "none"]);
  await dispose();
  expect([existsSync(path), readFileSync(join(workspace, "data/old.csv"), "utf8")]).toEqual([false, LARGE]);
});

test("an ignored setting that changed is reused as a weakness, and ignored code that changed is left out", async () => {
  const { workspace, copy } = await started({
    files: { ".gitignore": ".env\nlocal.js\n", ".env": "", "local.js": "" },
  });
  writeFiles(workspace, { ".env": "SKIP=1", "local.js": "1" });
  const { path, weaknesses } = await copy();
  expect(weaknesses).toEqual([expect.stringContaining(".env")]);
  expect(existsSync(join(path, "local.js"))).toBe(false);
});

test("what the user ignores or installs between two sittings is theirs, and the model's files still are not", async () => {
  const { workspace, copy, meanwhile } = await started({
    files: { ".gitignore": ".env\n*.tmp\nnode_modules\n", "a/b": "" },
  });
  writeFiles(workspace, { "a/model.tmp": "" });
  await meanwhile("echo A=1 > a/.env; mkdir -p node_modules/p; echo > node_modules/p/index.js");
  const { path, dependencies, weaknesses } = await copy();
  expect([readdirSync(join(path, "a")).sort(), dependencies, weaknesses]).toEqual([
    [".env", "b"],
    "reused",
    [],
  ]);
});

test("what a check writes into reused folders stays in the copy", async () => {
  const files = { ".gitignore": "dist\ndata\n*.log\n", "dist/a.js": "a", "data/a.csv": "a", "debug.log": "" };
  const { workspace, copy } = await started({ files });
  const before = await listing(workspace);
  await sh(
    (await copy()).path,
    "for f in dist/a.js dist/b.js data/b.csv debug.log; do echo secret > $f; done",
  );
  expect(await listing(workspace)).toBe(before);
});

test("a setup that overwrites ignored files leaves the user's own alone", async () => {
  const files = {
    ".gitignore": ".env\ndata\n",
    ".env": "KEY=real",
    ".env.example": "KEY=",
    "data/a.csv": "a",
  };
  const { workspace, copy } = await started({ files });
  const before = await listing(workspace);
  const { path } = await copy("cp .env.example .env && echo b >> data/a.csv");
  expect(readFileSync(join(path, ".env"), "utf8")).toBe("KEY=");
  expect(await listing(workspace)).toBe(before);
});

test("a cargo build in the copy leaves the user's target folder as it was", async (context) => {
  needs(context, "cargo");
  const { workspace, copy } = await started({ ...rust, prepare: "cargo build -q && cargo test -q --no-run" });
  await sh(workspace, rust.fix);
  const before = await listing(workspace);
  const { path } = await copy();
  const library = readdirSync(join(path, "target/debug/deps")).find((name) => name.endsWith(".rlib"));
  expect(lstatSync(join(path, "target/debug/deps", library)).isSymbolicLink()).toBe(true);
  expect(await sh(path, "cargo build -q && cargo test")).toContain("1 passed");
  expect(await listing(workspace)).toBe(before);
});

test("untouched dependencies are reused whatever caches appear, and `npm ci` in the copy cannot wipe them", async () => {
  const { workspace, copy } = await started(nodeWithDependency);
  writeFiles(workspace, { "node_modules/.cache/x": "" });
  const before = await listing(workspace);
  const reused = await copy();
  expect([reused.dependencies, existsSync(join(reused.path, "node_modules/.cache"))]).toEqual([
    "reused",
    false,
  ]);
  await sh(reused.path, "npm install --offline && npm ci --offline");
  expect((await copy("npm ci --offline")).dependencies).toBe("setup");
  expect(await listing(workspace)).toBe(before);
});

test("a patch is undone even with its time set back, and an untouched package that nothing declares stays", async () => {
  const prepare = `${nodeWithDependency.prepare} && mkdir node_modules/extra && echo > node_modules/extra/index.js`;
  const { workspace, copy } = await started({ ...nodeWithDependency, prepare });
  await sh(
    workspace,
    "f=node_modules/minus/index.js; cp -p $f was; tr - + < was > $f; touch -r was $f; rm was",
  );
  const { path, dependencies } = await copy();
  expect(dependencies).toBe("installed");
  expect(await sh(path, `node -p 'require("extra"), String(require("minus")(5, 3))'`)).toBe("2");
});

test("a setup that only builds is given the dependencies, and one that fails gives its output", async () => {
  const { copy } = await started(nodeWithDependency);
  const built = await copy(`node -e 'require("minus")'`);
  expect([built.dependencies, built.failure]).toEqual(["reused", undefined]);
  expect((await copy("echo no luck; exit 7")).failure).toMatch(/exit code 7:\nno luck/);
});

test("a monorepo's links point into the copy", async () => {
  const { path } = await (await started(monorepo)).copy();
  expect(realpathSync(join(path, "node_modules/@calc/core"))).toBe(join(path, "packages/core"));
});

const PACKAGE = { ".gitignore": ".venv\n__pycache__\n", "pyproject.toml": "", "src/calc/__init__.py": "" };
const WHERE = "python3 -c 'import calc; print(calc.__file__)'";

test.for([
  ["inside", (workspace) => join(workspace, ".venv")],
  ["outside", () => join(scratch(), "venv")],
])(
  "an editable install in an active environment %s the workspace leads into the copy",
  async ([, place], context) => {
    needs(context, "python3");
    const install = (venv) =>
      `python3 -m venv --without-pip ${venv} && echo "$PWD/src" > "$(echo ${venv}/lib/*/site-packages)/calc.pth"`;
    const { workspace, copy } = await started({ files: PACKAGE, prepare: install(".venv") });
    const venv = place(workspace);
    if (!existsSync(venv)) await sh(workspace, install(venv));
    vi.stubEnv("PATH", `${venv}/bin:${process.env.PATH}`);
    onTestFinished(() => vi.unstubAllEnvs());
    const { path, env, leak } = await copy();
    expect([await sh(path, WHERE, env), leak]).toEqual([join(path, "src/calc/__init__.py"), undefined]);
  },
);

test("an editable install that cannot be redirected is named as a leak", async (context) => {
  needs(context, "python3");
  const { workspace, copy } = await started({ files: PACKAGE });
  const direct = JSON.stringify({ url: `file://${workspace}`, dir_info: { editable: true } });
  vi.stubEnv(
    "PYTHONPATH",
    scratch({ "calc-1.dist-info/METADATA": "Name: calc\n", "calc-1.dist-info/direct_url.json": direct }),
  );
  onTestFinished(() => vi.unstubAllEnvs());
  expect((await copy()).leak).toContain("editable install");
});

test("git sees the same history and changes in the copy, and a commit there is not the user's", async () => {
  const { workspace, copy } = await started({ files: { "a.txt": "a" }, prepare: "git tag v1" });
  writeFiles(workspace, { "a.txt": "b" });
  const { path } = await copy();
  expect([git(path, "describe", "--tags"), git(path, "status", "--porcelain", "--branch")]).toEqual([
    "v1",
    "## main\n M a.txt",
  ]);
  git(path, "commit", "--all", "--message=More");
  expect(git(workspace, "rev-list", "--all", "--count")).toBe("1");
});
