// Times the built command from its start to a goal's first request: npx tsx bench/first-request.ts [FILES...]
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isolated, untildone } from "../test/support/command.ts";
import { commitAll, git, writeFiles } from "../test/support/files.ts";
import { scriptedServer } from "../test/support/scripted-server.ts";

const SIZES = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [20, 20_000];
const REPEATS = 5;

async function secondsToFirstRequest(home: string, cwd: string): Promise<number> {
  let arrived = 0;
  const server = await scriptedServer(() => {
    arrived ||= performance.now();
    return { text: "1. Fix it" };
  });
  const env = isolated(home, { UNTILDONE_MODEL: "scripted", OPENAI_BASE_URL: server.url });
  const began = performance.now();
  const { all } = await untildone(["run", "fix it", "--verify", "false", "--max-steps", "1"], { cwd, env });
  server.close();
  if (arrived === 0) throw new Error(`No request was made:\n${all}`);
  return (arrived - began) / 1000;
}

for (const size of SIZES) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "untildone-bench-")));
  const project = join(home, "project");
  try {
    for (let n = 0; n < size; n++)
      writeFiles(project, {
        [`p${Math.floor(n / 600)}/m${Math.floor(n / 20)}/f${n}.ts`]: `export const value${n} = ${n};\n`,
      });
    // Or the commit would start a collection of its own, in the background.
    git(project, "init", "--quiet");
    git(project, "config", "gc.auto", "0");
    commitAll(project);
    git(project, "gc", "--quiet");
    const seconds: number[] = [];
    while (seconds.length < REPEATS) seconds.push(await secondsToFirstRequest(home, project));
    console.log(
      `${size} files: ${seconds.sort((a, b) => a - b)[REPEATS >> 1]?.toFixed(2)} s, the median of ${REPEATS}`,
    );
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}
