import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { ROOT } from "../support/command.ts";
import { scratch } from "../support/scratch.ts";

const LAYERS = [
  "surfaces fleet",
  "client",
  "run",
  "machine phases",
  "agent checks extensions",
  "model tools",
  "process workspace store",
  "schema",
  "util",
].map((row) => row.split(" "));

const inProject = (cwd: string) =>
  execa({ cwd, localDir: ROOT, preferLocal: true, reject: false, all: true });

test("the linter refuses every import that goes up the layers, or from a surface past the client, and no other", async () => {
  const folders = LAYERS.flatMap((row, layer) => row.map((name) => ({ name, layer })));
  const imports = folders.flatMap((from) =>
    folders.flatMap((to) => {
      const isPastClient = from.layer === 0 && to.layer > 1 && !["schema", "util"].includes(to.name);
      return [`src/${from.name}`, `src/${from.name}/inner`].map((folder) => ({
        file: `${folder}/to-${to.name}.ts`,
        text: `export type { A } from "./${posix.relative(folder, `src/${to.name}/a.ts`)}";\n`.replace(
          "./..",
          "..",
        ),
        isRefused: to.layer < from.layer || isPastClient,
      }));
    }),
  );
  imports.push(
    { file: "src/index.ts", text: 'export { a } from "./run/a.ts";\n', isRefused: true },
    { file: "src/util/late.ts", text: 'await import("../run/a.ts");\n', isRefused: true },
    { file: "src/util/package.ts", text: 'import "some-sdk/client/index.js";\n', isRefused: false },
  );
  const { overrides } = JSON.parse(readFileSync(join(ROOT, "biome.json"), "utf8"));
  const project = scratch({
    "biome.json": JSON.stringify({ overrides }),
    ...Object.fromEntries(imports.map(({ file, text }) => [file, text])),
  });

  const { all } = await inProject(project)`biome lint --reporter=github --max-diagnostics=none src`;
  const refused = Array.from(
    all.matchAll(/noRestrictedImports,file=[^,]*?(src\/[^,]+)/g),
    ([, file]) => file,
  );
  expect(refused.sort()).toEqual(imports.flatMap(({ file, isRefused }) => (isRefused ? file : [])).sort());
});

test("the linter refuses sibling folders that import each other, at any depth, and names the rarer import", async () => {
  const oneWay = {
    "src/a/x/one.ts": 'import { two } from "../y/deep/two.ts";\nimport "../y/three.ts";\nimport "../top.ts";',
    "src/a/top.ts": 'import "./x/one.ts";',
  };
  const lint = (files) => inProject(scratch(files))`tsx ${join(ROOT, "scripts/folder-cycles.ts")}`;

  expect(await lint(oneWay)).toMatchObject({ exitCode: 0, all: "" });
  const { exitCode, all } = await lint({ ...oneWay, "src/a/y/three.ts": 'await import("../x/four.ts");' });
  expect(exitCode).toBe(1);
  expect(all).toMatch(/^src\/a\/y and src\/a\/x import each other.*\n {2}src\/a\/y\/three.ts imports \S+$/);
});
