// What protection and a fresh copy cost in a workspace of 20,000 files, a quarter of them tests.
import { join } from "node:path";
import { makeCopy, surveyStart } from "../src/checks/copy/copy.ts";
import { Protection } from "../src/checks/protection/protection.ts";
import { Shell } from "../src/process/shell.ts";
import { Snapshots } from "../src/workspace/snapshots.ts";
import { makeFolder, removeFolder, writeFiles } from "../test/support/files.ts";

const FILES = 20_000;

async function timed<T>(what: string, work: () => Promise<T>): Promise<T> {
  const startedAt = performance.now();
  const result = await work();
  console.log(`${what}: ${Math.round(performance.now() - startedAt)} ms`);
  return result;
}

const home = makeFolder();
const shell = new Shell();
try {
  const workspace = join(home, "project");
  const files = { "package.json": '{"scripts":{"test":"vitest run"}}' };
  for (let n = 0; n < FILES; n++) {
    files[`src/${n % 400}/${n}${n % 4 === 0 ? ".test" : ""}.js`] = `${n}\n`;
    files[`node_modules/p${n % 400}/${n}.js`] = `${n}\n`;
  }
  writeFiles(workspace, files);
  const snapshots = new Snapshots(join(home, "store"), workspace);
  const tree = await snapshots.take();
  const goal = { objective: "", checks: [{ run: "npm test" }], protect: [], allow_edit: [] };

  const start = await timed("survey the start", () => surveyStart({ workspace, snapshots, tree }));
  const protection = await timed("derive the rules", () =>
    Protection.of({ workspace, snapshots, tree, goal, testFiles: [], drafted: [] }),
  );
  await timed("list the protected files", async () => protection.readOnlyPaths());
  for (const path of ["src/1/1.js", "src/0/0.test.js"]) {
    writeFiles(workspace, { [path]: "changed\n" });
    const now = await snapshots.take();
    await timed(`find breaches after a change to ${path}`, () => protection.changes(now));
  }
  const { signal } = new AbortController();
  await timed("make a copy", () => makeCopy({ workspace, snapshots, tree, start, shell, signal }));
} finally {
  await shell.close();
  removeFolder(home);
}
