import { describe, expect, test } from "vitest";
import { commitAll, writeFiles } from "../support/files.ts";
import { workbench } from "./workbench.ts";

const FILES = {
  ".gitignore": "*.log\nbuild/\n/src/generated.ts\nsrc/deep/made.ts\n",
  ".ignore": "vendor/\n",
  ".untildone/PROGRESS.md": "needle\n",
  ".github/ci.yml": "needle\n",
  "build/out.ts": "needle\n",
  "vendor/lib.ts": "needle\n",
  "src/.gitignore": "local.ts\n",
  "src/a.ts": "one\nneedle\n",
  "src/debug.log": "needle\n",
  "src/generated.ts": "needle\n",
  "src/local.ts": "needle\n",
  "src/deep/b.ts": "needle\n",
  "src/deep/made.ts": "needle\n",
};

describe.each([
  ["in a repository", true],
  ["without git", false],
])("ignore files %s", (_, git) => {
  const project = () => {
    const w = workbench(FILES);
    if (git) commitAll(w.workspace);
    return w;
  };

  test("are obeyed by a search of everything, which still sees hidden files", async () => {
    expect(await project().use("grep", { pattern: "needle" })).toBe(
      ".github/ci.yml:1:needle\nsrc/a.ts:2:needle\nsrc/deep/b.ts:1:needle",
    );
  });

  test("are obeyed under a path", async () => {
    const w = project();
    expect(await w.use("glob", { pattern: "*.{ts,log}", path: "src" })).toBe("src/a.ts\nsrc/deep/b.ts");
    expect(await w.use("grep", { pattern: "needle", path: "src/deep/" })).toBe("src/deep/b.ts:1:needle");
  });

  test("are not overruled by a pattern, only by naming the ignored place", async () => {
    const w = project();
    expect(await w.use("grep", { pattern: "needle", glob: "*.log" })).toMatch(/^No matches. Ignored/);
    expect(await w.use("grep", { pattern: "needle", path: "build" })).toBe("build/out.ts:1:needle");
  });
});

test("an ignore file above the repository hides nothing, and a broken rule stops nothing", async () => {
  const w = workbench({ "a.ts": "", ".gitignore": "[z-a]\n{\n" });
  commitAll(w.workspace);
  writeFiles(w.home, { ".gitignore": "*\n" });
  expect(await w.use("glob", { pattern: "*.ts" })).toBe("a.ts");
});

test.each([
  [{ pattern: "*.ts" }, "src/a.ts\nsrc/deep/b.ts"],
  [{ pattern: "./src/*.ts" }, "src/a.ts"],
  [{ pattern: "deep/*.ts", path: "src" }, "src/deep/b.ts"],
  [{ pattern: "src/deep/" }, "src/deep/b.ts"],
  [{ pattern: ".", path: "src/deep" }, "src/deep/b.ts"],
  [{ pattern: "ci.yml", path: "" }, ".github/ci.yml"],
])("glob %j lists what was meant", async (args, listing) => {
  expect(await workbench(FILES).use("glob", args)).toBe(listing);
});

test("absolute patterns and paths inside the workspace work", async () => {
  const w = workbench(FILES);
  expect(await w.use("glob", { pattern: `${w.workspace}/src/*.ts` })).toBe("src/a.ts");
  expect(await w.use("glob", { pattern: "deep/*", path: `${w.workspace}/src` })).toBe("src/deep/b.ts");
});

test("a path with brackets in it is found by its name", async () => {
  const w = workbench({ "app/[id]/page.tsx": "", "app/(shop)/cart.tsx": "" });
  expect(await w.use("glob", { pattern: "app/[id]/*.tsx" })).toBe("app/[id]/page.tsx");
  expect(await w.use("glob", { pattern: "app/(shop)/*.tsx" })).toBe("app/(shop)/cart.tsx");
  expect(await w.use("glob", { pattern: "app/(shop)" })).toBe("app/(shop)/cart.tsx");
});

test("a pattern or a path that looks like a flag is only text", async () => {
  const w = workbench({ "--files": "use --help\n" });
  expect(await w.use("grep", { pattern: "--help", path: "--files" })).toBe("--files:1:use --help");
});

test("grep reads CRLF and UTF-16 files as read_file shows them", async () => {
  const w = workbench({ "dos.txt": "end\r\n", "wide.txt": Buffer.from("\ufeffend\r\n", "utf16le") });
  expect(await w.use("grep", { pattern: "end$" })).toBe("dos.txt:1:end\nwide.txt:1:end");
});

test("a bad regular expression and a missing path say how to go on", async () => {
  const w = workbench(FILES);
  await expect(w.use("grep", { pattern: "add(" })).rejects.toThrow(/unclosed group[\s\S]*backslash/);
  await expect(w.use("grep", { pattern: "a", path: "scr" })).rejects.toThrow(
    /scr does not exist.*holds: src\//,
  );
});

test("a flood of matches is stopped, and marked", async () => {
  const found = await workbench({ "a.txt": "x\n".repeat(50_000) }).use("grep", { pattern: "x" });
  expect(found.split("\n").slice(-2)).toEqual([
    "a.txt:2000:x",
    expect.stringContaining("Stopped after 2000"),
  ]);
});
