import * as fs from "node:fs";
import { join } from "node:path";
import { execa, execaSync } from "execa";
import fc from "fast-check";
import { afterEach, describe, expect, test, vi } from "vitest";
import { Snapshots } from "../../src/workspace/snapshots.ts";
import { commitAll, git, writeFiles } from "../support/files.ts";
import { scratch } from "../support/scratch.ts";
import { contents, MANY, project } from "./disk.ts";

afterEach(() => vi.unstubAllEnvs());

const listNow = async ({ snapshots }) => snapshots.list(await snapshots.take());
const goBack = async ({ snapshots }, tree) => snapshots.restore(await snapshots.take(), tree);

describe("taking and restoring", () => {
  const NAMES = [
    "a",
    "b",
    "a b",
    '"q\\',
    "new\nline",
    "-x",
    "*",
    ":y",
    "caf\xc3\xa9",
    "caf\xe9",
    "...",
    "git~1",
  ];
  const entry = fc.record({
    parts: fc.array(fc.constantFrom(...NAMES), { minLength: 1, maxLength: 3 }),
    bytes: fc.oneof(fc.uint8Array({ maxLength: 40 }), fc.constant(Buffer.from("a\r\nb\n"))),
    kind: fc.constantFrom(0o644, 0o600, 0o755, 0o444, 0o750, "link", "gone"),
  });

  function put(root, { parts, bytes, kind }) {
    const at = (count) => Buffer.from([root, ...parts.slice(0, count)].join("/"), "latin1");
    for (let count = 1; count < parts.length; count++) {
      if (fs.lstatSync(at(count), { throwIfNoEntry: false })?.isDirectory()) continue;
      fs.rmSync(at(count), { force: true });
      fs.mkdirSync(at(count));
    }
    const path = at(parts.length);
    fs.rmSync(path, { force: true, recursive: true });
    if (kind === "link") fs.symlinkSync(NAMES[bytes.length % 2], path);
    else if (kind !== "gone") fs.writeFileSync(path, bytes, { mode: kind });
  }

  test("any snapshot comes back byte for byte, over any other, and in an export", async () => {
    const history = fc.array(fc.array(entry, { maxLength: 8 }), { minLength: 2, maxLength: 4 });
    await fc.assert(
      fc.asyncProperty(history, async (rounds) => {
        const p = project({}, { git: false });
        const seen = [];
        for (const round of rounds) {
          for (const change of round) put(p.dir, change);
          seen.push({ tree: await p.snapshots.take(), files: contents(p.dir) });
        }
        for (const { tree, files } of seen) {
          expect(await goBack(p, tree)).toEqual([]);
          expect(contents(p.dir)).toEqual(files);
          expect(await p.snapshots.take()).toBe(tree);
        }
        const copy = scratch();
        await p.snapshots.export(seen[1].tree, copy);
        expect(contents(copy)).toEqual(seen[1].files);
      }),
      { seed: 5, numRuns: 30 },
    );
  });

  test("uncommitted, staged and untracked work comes back, and the repository is left as it was", async () => {
    const p = project({ "a.txt": "committed", "b.txt": "committed" });
    p.write({ "a.txt": "staged" });
    git(p.dir, "add", "a.txt");
    p.write({ "a.txt": "unstaged", "new.txt": "untracked" });
    const [files, repository] = [contents(p.dir), contents(p.at(".git"))];
    const start = await p.snapshots.take();
    p.write({ "a.txt": "wrecked", "junk/deep/x": "" });
    fs.rmSync(p.at("new.txt"));
    await goBack(p, start);
    expect([contents(p.dir), contents(p.at(".git"))]).toEqual([files, repository]);
    expect(fs.existsSync(p.at("junk"))).toBe(false);
  });

  test("the tree of a clean repository is git's own", async () => {
    const p = project(MANY);
    expect(await p.snapshots.take()).toBe(git(p.dir, "rev-parse", "HEAD^{tree}"));
  });

  test("a change that keeps the size and the modification time is seen", async () => {
    const p = project({ a: "1" }, { git: false });
    for (const digit of "23456") {
      p.write({ a: digit });
      fs.utimesSync(p.at("a"), 1, 1);
      expect(String(await p.snapshots.read(await p.snapshots.take(), "a"))).toBe(digit);
    }
  });

  test("files that come and go meanwhile do not stop a snapshot", async () => {
    const p = project(MANY, { git: false });
    const churn = "while :; do mkdir t; for n in 1 2 3 4 5 6; do echo $n > t/$n; done; rm -r t; done";
    const job = execa("sh", ["-c", churn], { cwd: p.dir, reject: false });
    try {
      for (let take = 0; take < 15; take++) expect(await listNow(p)).toContain("many/0.txt");
    } finally {
      job.kill();
      await job;
    }
  });

  test("a change of permissions alone is a change, and is undone", async () => {
    const p = project({ key: "secret" });
    fs.chmodSync(p.at("key"), 0o600);
    const start = await p.snapshots.take();
    fs.chmodSync(p.at("key"), 0o644);
    const opened = await p.snapshots.take();
    expect(await p.snapshots.changes(start, opened)).toEqual([{ path: "key", status: "modified" }]);
    expect([await p.snapshots.list(start), await p.snapshots.diff(start, opened)]).toEqual([["key"], ""]);
    await p.snapshots.restore(opened, start);
    expect(contents(p.dir)).toEqual({ key: "600 secret" });
  });

  test("a folder that was empty stays, and a private one comes back private", async () => {
    const p = project({ "private/key": "k" });
    fs.mkdirSync(p.at("logs"));
    fs.chmodSync(p.at("private"), 0o700);
    const start = await p.snapshots.take();
    p.write({ "logs/today": "" });
    fs.rmSync(p.at("private"), { recursive: true });
    await goBack(p, start);
    expect([fs.readdirSync(p.at("logs")), fs.statSync(p.at("private")).mode & 0o777]).toEqual([[], 0o700]);
  });

  test("a folder that became a link is not written through", async () => {
    const p = project({ "lib/a": "ours" });
    const outside = scratch({ a: "theirs" });
    const start = await p.snapshots.take();
    fs.rmSync(p.at("lib"), { recursive: true });
    fs.symlinkSync(outside, p.at("lib"));
    await goBack(p, start);
    expect([p.read("lib/a"), fs.readFileSync(join(outside, "a"), "utf8")]).toEqual(["ours", "theirs"]);
  });

  test("a large file comes back, and one over the limit is left alone", async () => {
    const large = Buffer.alloc(40 * 2 ** 20, "0123456789abcdefg");
    const p = project({ large, huge: "" }, { git: false });
    fs.truncateSync(p.at("huge"), 2 ** 30 + 1);
    const start = await p.snapshots.take();
    p.write({ large: "" });
    await goBack(p, start);
    expect(fs.readFileSync(p.at("large")).equals(large)).toBe(true);
    expect([await p.snapshots.ignoredAtStart(), fs.statSync(p.at("huge")).size]).toEqual([
      ["huge"],
      2 ** 30 + 1,
    ]);
  });

  test("nested repositories and submodules are held as files, under their own rules", async () => {
    const library = scratch({ "lib.c": "library" });
    commitAll(library);
    const p = project({ ".gitignore": "*.c\n" });
    git(p.dir, "-c", "protocol.file.allow=always", "submodule", "--quiet", "add", library, "module");
    p.write({ "nested/new.c": "untracked", "nested/secret": "s" });
    git(p.at("nested"), "init", "--quiet");
    p.write({ "nested/.git/info/exclude": "secret" });
    const [files, start] = [contents(p.dir), await p.snapshots.take()];
    expect(await p.snapshots.list(start)).toEqual([
      ".gitignore",
      ".gitmodules",
      "module/lib.c",
      "nested/new.c",
    ]);
    p.write({ "module/lib.c": "wrecked", "nested/new.c": "wrecked" });
    await goBack(p, start);
    expect([contents(p.dir), git(p.at("module"), "status", "--porcelain")]).toEqual([files, ""]);
  });
});

describe("what is ignored", () => {
  test("the rules are read as git reads them", async () => {
    const pattern = fc.constantFrom(
      ..."a b/ /a *.o !*.o !a !b/ a/* a/**/c.o **/b b/** [ab] [!a] ? \\#x #x * !*/ a/b/ c.* /*/a".split(" "),
    );
    const rules = fc.array(pattern, { maxLength: 4 }).map((lines) => lines.join("\n"));
    const files = [
      "a/b/c.o",
      "a/b/a",
      "a/a",
      "a/#x",
      "a/c.o",
      "b/a/b",
      "b/c.o",
      "c.o",
      "#x",
      "[d]/a",
      "[d]/b/e",
    ];
    const p = project(Object.fromEntries(files.map((path) => [path, ""])), { git: false });
    git(p.dir, "init", "--quiet");
    await fc.assert(
      fc.asyncProperty(rules, rules, rules, async (top, inner, excluded) => {
        p.write({
          ".gitignore": top,
          "a/.gitignore": inner,
          "[d]/.gitignore": inner,
          ".git/info/exclude": excluded,
        });
        const expected = git(p.dir, "ls-files", "--others", "--exclude-standard").split("\n").filter(Boolean);
        expect(await listNow({ snapshots: new Snapshots(scratch(), p.dir) })).toEqual(expected);
      }),
      { seed: 5, numRuns: 60 },
    );
  });

  test("tracked files are held whatever the rules say, and the user's global excludes count", async () => {
    const p = project({ "dist/kept.js": "" });
    const settings = scratch({ ignore: "*.swp\n" });
    writeFiles(settings, { config: `[core]\nexcludesFile = ${settings}/ignore\n` });
    vi.stubEnv("GIT_CONFIG_GLOBAL", join(settings, "config"));
    p.write({ ".git/info/exclude": "dist/\n", "dist/built.js": "", "a.swp": "" });
    expect(await listNow(p)).toEqual(["dist/kept.js"]);
    expect(await p.snapshots.ignoredAtStart()).toEqual(["a.swp", "dist/built.js"]);
  });

  test("what the first rules ignore stays out and untouched, even if it is made later", async () => {
    const p = project({ ".gitignore": ".env*\nout/\n", ".env": "secret", "out/a": "" });
    const start = await p.snapshots.take();
    p.write({ ".gitignore": "!.env\n", ".env": "newer", ".env.local": "secret", "out/b": "" });
    git(p.dir, "add", "--all");
    const later = new Snapshots(p.store, p.dir);
    expect(await listNow({ snapshots: later })).toEqual([".gitignore"]);
    await goBack({ snapshots: later }, start);
    expect([p.read(".env"), p.read(".env.local"), p.read("out/b")]).toEqual(["newer", "secret", ""]);
    expect(await later.ignoredAtStart()).toEqual([".env", "out/"]);
  });

  test("a later rule hides new files, but none that any snapshot holds", async () => {
    const p = project({ "src/a": "1", "src/b": "1" }, { git: false });
    await p.snapshots.take();
    fs.rmSync(p.at("src/b"));
    await p.snapshots.take();
    p.write({ ".gitignore": "src/\n", "src/b": "2", "src/c": "2" });
    expect(await listNow({ snapshots: new Snapshots(p.store, p.dir) })).toEqual([
      ".gitignore",
      "src/a",
      "src/b",
    ]);
  });

  test("a look at a live workspace does not keep a later rule from hiding a file", async () => {
    const p = project({ a: "" });
    await p.snapshots.take();
    p.write({ "out/built": "" });
    expect(await p.snapshots.list(await p.snapshots.peek())).toEqual(["a", "out/built"]);
    p.write({ ".gitignore": "out/" });
    expect(await listNow(p)).toEqual([".gitignore", "a"]);
  });

  test("with no rules, installed packages and caches are neither stored nor rolled back", async () => {
    const p = project({ "app.py": "" }, { git: false });
    const start = await p.snapshots.take();
    const made = ["node_modules/x/i.js", "a/__pycache__/x.pyc", "env/pyvenv.cfg", "target/CACHEDIR.TAG"];
    p.write(Object.fromEntries(made.map((path) => [path, "made"])));
    expect(await p.snapshots.take()).toBe(start);
  });

  test("ignored files in a file's way are kept, and the restore says what it left", async () => {
    const p = project({ ".gitignore": "*.log\n", out: "file", other: "1" });
    const start = await p.snapshots.take();
    fs.rmSync(p.at("out"));
    p.write({ "out/run.log": "kept", other: "2" });
    expect(await goBack(p, start)).toEqual(["out"]);
    expect([p.read("out/run.log"), p.read("other")]).toEqual(["kept", "1"]);
  });

  test("a subfolder of a repository obeys the rules above it, and holds nothing outside itself", async () => {
    const files = { ".gitignore": "/apps/web/.env\n*.log", top: "", "apps/web/a": "", "apps/web/.env": "" };
    const p = project({ ...files, "apps/web/x.log": "" }, { below: "apps/web" });
    expect(await listNow(p)).toEqual(["a"]);
  });

  test("a folder that the repository around it ignores is a project of its own", async () => {
    expect(await listNow(project({ ".gitignore": "*", "code/a": "" }, { below: "code" }))).toEqual(["a"]);
  });
});

describe("the user's repository", () => {
  test.for(["loose", "packed"])("its %s objects are borrowed, and outlive it", async (kind) => {
    const p = project(MANY);
    if (kind === "packed") git(p.dir, "gc", "--quiet");
    const [files, start] = [contents(p.dir), await p.snapshots.take()];
    const stored = fs.readdirSync(join(p.store, "objects"), { recursive: true });
    const stats = stored.map((path) => fs.statSync(join(p.store, "objects", path)));
    expect(stats.some((object) => object.isFile() && object.nlink === 2)).toBe(true);
    for (const path of [".git", "many"]) fs.rmSync(p.at(path), { recursive: true });
    await goBack(p, start);
    expect(contents(p.dir)).toEqual(files);
  });

  test("line ends and filters do not change what is stored", async () => {
    const attributes = "*.crlf text eol=crlf\n*.rot filter=rot\n";
    const p = project(
      { "a.crlf": "a\r\nb\r\n", "a.rot": "abc", ".gitattributes": attributes },
      { git: false },
    );
    git(p.dir, "init", "--quiet");
    git(p.dir, "config", "filter.rot.clean", "tr a-z n-za-m");
    p.write(MANY);
    commitAll(p.dir);
    p.write({ "many/1.txt": "edit 1\n" });
    const copy = scratch();
    await p.snapshots.export(await p.snapshots.take(), copy);
    expect(git(p.dir, "show", "HEAD:a.rot")).toBe("nop");
    expect(contents(copy)).toEqual(contents(p.dir));
  });

  test("its monitor is not run, and variables left by a git hook do not redirect us", async () => {
    const p = project(MANY);
    const other = project({ b: "" });
    fs.writeFileSync(join(p.home, "monitor"), `#!/bin/sh\ntouch ${p.home}/ran\n`, { mode: 0o755 });
    git(p.dir, "config", "core.fsmonitor", join(p.home, "monitor"));
    const before = contents(other.at(".git"));
    vi.stubEnv("GIT_DIR", other.at(".git"));
    vi.stubEnv("GIT_OBJECT_DIRECTORY", other.at(".git/objects"));
    expect(await listNow(p)).toHaveLength(250);
    expect([fs.existsSync(join(p.home, "ran")), contents(other.at(".git"))]).toEqual([false, before]);
  });

  test("without git, the error says what to install", async () => {
    const p = project();
    vi.stubEnv("PATH", p.home);
    await expect(p.snapshots.take()).rejects.toMatchObject({ name: "UsageError", message: /Install it/ });
  });
});

describe("comparing", () => {
  async function twoTrees(options) {
    const p = project({ "app/a": "1\n", "app/b": "1\n", "app/gone": "1\n" }, { below: "app", ...options });
    const from = await p.snapshots.take();
    fs.rmSync(p.at("gone"));
    p.write({ a: "2\n3\n", b: Buffer.from("caf\xe9\r\n", "latin1"), "new/*": Buffer.of(0, 1, 2) });
    return { p, from, to: await p.snapshots.take() };
  }

  test("a graft takes the named files and folders from the other tree, absent or not", async () => {
    const { p, from, to } = await twoTrees();
    expect(await p.snapshots.changes(from, await p.snapshots.graft(from, to, ["a", "gone", "new"]))).toEqual([
      { path: "a", status: "modified" },
      { path: "gone", status: "deleted" },
      { path: "new/*", status: "added" },
    ]);
  });

  test("lines are counted, a diff keeps to its paths, and a missing file reads as undefined", async () => {
    const { p, from, to } = await twoTrees();
    expect(await p.snapshots.stat(from, to)).toContainEqual({ path: "a", added: 2, removed: 1 });
    expect((await p.snapshots.diff(from, to, ["a"])).match(/^diff .*/gm)).toEqual(["diff --git a/a b/a"]);
    expect([await p.snapshots.read(to, "gone"), await p.snapshots.read(to, "new")]).toEqual([
      undefined,
      undefined,
    ]);
  });

  test.for([true, false])(
    "git apply takes the patch, binary and Latin-1 too (repository: %s)",
    async (git) => {
      const { p, from, to } = await twoTrees({ git });
      const files = contents(p.dir);
      await p.snapshots.restore(to, from);
      execaSync("git", ["apply"], { cwd: p.dir, input: await p.snapshots.patch(from, to) });
      expect(contents(p.dir)).toEqual(files);
    },
  );

  test("several takers and readers of one store agree", async () => {
    const { p, from } = await twoTrees();
    p.write(MANY);
    const others = [1, 2, 3].map(() => new Snapshots(p.store, p.dir));
    const trees = await Promise.all(
      others.flatMap((other) => [other.take(), other.list(from).then(() => other.take())]),
    );
    expect(new Set([...trees, await p.snapshots.take()]).size).toBe(1);
  });
});
