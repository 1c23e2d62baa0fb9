// Real changes, replayed: npm run bench:releases [-- PART-OF-A-NAME...]
// A scripted model turns one published version of a package into the next, and a scripted review allows it.
import { appendFileSync, cpSync, existsSync, lstatSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { shellWord } from "../src/util/format.ts";
import { isolated, parseEvents, untildone } from "../test/support/command.ts";
import { commitAll, git, makeFolder, removeFolder } from "../test/support/files.ts";
import { allowingAll, bash, inOrder, phases } from "../test/support/script.ts";
import { scriptedServer } from "../test/support/scripted-server.ts";
import { installedRunner, PACKAGES, type Package, published } from "./releases/packages.ts";

const LEAST_SHARE = 0.95;
const MADE_BY_TOOLS = "node_modules\n__pycache__\n.pytest_cache\ntarget\nCargo.lock\n";

type Result = { kind: "whole" | "short" | "unusable"; note: string; changesTests?: boolean };

const wanted = process.argv.slice(2);
const results: Result[] = [];
for (const one of PACKAGES.filter(
  ({ name }) => wanted.length === 0 || wanted.some((part) => name.includes(part)),
)) {
  for (const [at, to] of one.versions.slice(1).entries()) {
    const from = one.versions[at] ?? "";
    const home = makeFolder();
    const result = await replay(one, from, to, home).finally(() => removeFolder(home));
    console.log(`${result.kind.padEnd(9)}${one.registry} ${one.name} ${from} to ${to}: ${result.note}`);
    results.push(result);
  }
}
const played = results.filter(({ kind }) => kind !== "unusable");
const whole = played.filter(({ kind }) => kind === "whole");
const changeTests = whole.filter(({ changesTests }) => changesTests);
console.log(
  `${whole.length} of ${played.length} ended done with every byte in place, and ${changeTests.length} of those changed protected files. ${results.length - played.length} more could not be used.`,
);
process.exitCode = whole.length >= LEAST_SHARE * played.length && played.length > 0 ? 0 : 1;

async function replay(one: Package, from: string, to: string, home: string): Promise<Result> {
  const sources = await Promise.all([published(one, from), published(one, to)]).catch(() => undefined);
  if (!sources) return { kind: "unusable", note: "it could not be fetched" };
  const [before, after] = sources;
  const [project, next] = [join(home, "project"), join(home, "next")];
  if (!(await passes(one, before, project))) return { kind: "unusable", note: `${from} fails its own tests` };
  if (!(await passes(one, after, next))) return { kind: "unusable", note: `${to} fails its own tests` };

  const upgrade = `git ls-files -z | xargs -0 rm && cp -R ${shellWord(after)}/. .`;
  const server = await scriptedServer(phases({ act: inOrder([bash(upgrade)]), review: allowingAll }));
  const env = isolated(home, { UNTILDONE_MODEL: "scripted", OPENAI_BASE_URL: server.url });
  const args = [
    "run",
    `Make the changes of version ${to}`,
    "--verify",
    one.check,
    "--max-rounds",
    "1",
    "--json",
  ];
  const ran = await untildone([...args, "--sandbox", "off"], { cwd: project, env }).finally(() =>
    server.close(),
  );

  const events = parseEvents(String(ran.stdout));
  const last = (type: string) => events.findLast((event: { type: string }) => event.type === type);
  const { outcome, reason } = last("run.ended") ?? { outcome: "no ending", reason: ran.stderr };
  const differing = differences(after, project, before);
  const kept: { by: string }[] = last("changes.kept")?.changes ?? [];
  const count = (by: string): number => kept.filter((change) => change.by === by).length;
  if (outcome === "done" && differing.length === 0)
    return {
      kind: "whole",
      note: `${count("addition")} added to, ${count("review")} allowed`,
      changesTests: kept.length > 0,
    };
  const checks = JSON.stringify(
    last("verify.finished")?.results.map(({ digest }: { digest: string }) => digest),
  );
  const note = [
    `${outcome}: ${reason}`,
    `differs: ${differing}`,
    last("protection.enforced")?.reason,
    checks,
  ];
  return { kind: "short", note: note.filter(Boolean).join("\n  ") };
}

/** Makes a repository of a version at `folder`, and says whether its tests pass there. */
async function passes({ registry, check }: Package, source: string, folder: string): Promise<boolean> {
  cpSync(source, folder, { recursive: true });
  if (registry === "npm")
    cpSync(await installedRunner(), join(folder, "node_modules"), {
      recursive: true,
      verbatimSymlinks: true,
    });
  git(folder, "init", "--quiet");
  appendFileSync(join(folder, ".git/info/exclude"), MADE_BY_TOOLS);
  commitAll(folder);
  return (await execa("sh", ["-c", check], { cwd: folder, reject: false })).exitCode === 0;
}

/** The files of either version that are not in `project` as the newer has them. */
function differences(newer: string, project: string, older: string): string[] {
  const filesIn = (folder: string): string[] =>
    readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((path) =>
      lstatSync(join(folder, path)).isFile(),
    );
  const bytes = (folder: string, path: string): string | undefined =>
    existsSync(join(folder, path)) ? readFileSync(join(folder, path), "latin1") : undefined;
  return [...new Set([...filesIn(newer), ...filesIn(older)])].filter(
    (path) => path !== "Cargo.lock" && bytes(newer, path) !== bytes(project, path),
  );
}
