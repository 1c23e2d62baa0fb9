import { expect, test } from "vitest";
import { needs } from "../support/programs.ts";
import { acting, say, write } from "../support/script.ts";
import { world } from "../support/world.ts";

test("readme-complete holds a document to a script", async () => {
  const readme = (link) => write("README.md", `# Install\n# Usage\n# Licence\nSee [it](${link}).\n`);
  const w = await world({
    files: { LICENSE: "MIT" },
    script: acting([readme("COPYING"), say("Done."), readme("LICENSE")]),
  });
  expect((await w.cli("run", "--goal", "readme-complete")).exitCode).toBe(0);
  expect(w.server.requests.at(-1).text).toContain("links to COPYING, which does not exist");
});

test("small-bundle measures what the build writes", async () => {
  const scripts = { test: "node app.js", build: "mkdir -p dist && cp app.js dist" };
  const files = {
    "package.json": JSON.stringify({ scripts }),
    ".gitignore": "dist\n",
    "app.js": `//${"x".repeat(59_998)}`,
  };
  const w = await world({ files, script: acting([write("app.js", "// small\n")]) });
  const { exitCode, stdout } = await w.cli("run", "--goal", "small-bundle");
  expect([exitCode, stdout]).toEqual([
    0,
    expect.stringMatching(/60000, and must be at most 50000[\s\S]*done: /),
  ]);
});

test("go-coverage is met by new tests", async (context) => {
  needs(context, "go");
  const testOf = (name, value) =>
    `package m\nimport "testing"\nfunc Test${name}(t *testing.T) { if ${name}() != ${value} { t.Fail() } }\n`;
  const files = {
    "go.mod": "module m\ngo 1.19\n",
    "m.go": "package m\nfunc One() int { return 1 }\nfunc Two() int { return 2 }\n",
    "one_test.go": testOf("One", 1),
  };
  const w = await world({ files, script: acting([write("two_test.go", testOf("Two", 2))]) });
  const { exitCode, stdout } = await w.cli("run", "--goal", "go-coverage");
  expect([exitCode, stdout]).toEqual([0, expect.stringMatching(/50, and must be at least 90[\s\S]*done: /)]);
});
