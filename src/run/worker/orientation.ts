import { readdirSync } from "node:fs";
import { machine, type as systemName } from "node:os";
import { join } from "node:path";
import { section } from "../../agent/template.ts";
import { RUNNERS } from "../../checks/runners/list.ts";
import type { RunContext } from "../../phases/context.ts";
import { hiddenPaths } from "../../phases/permissions/sandbox-policy.ts";
import { budgetText } from "../../schema/wording.ts";
import { oneLine, someOf } from "../../util/format.ts";
import { branchOf, DETACHED } from "../../workspace/branch.ts";
import { OWN_FOLDER } from "../../workspace/paths.ts";

const TOOLCHAINS = [...new Set(RUNNERS.flatMap(({ toolchain }) => toolchain ?? []))];
const MAX_NAMES = 40;
const VERSIONS_SECONDS = 10;

/** What a colleague would be told on their first day. It is written once, so that the system text stays cacheable. */
export async function orientationOf(run: RunContext): Promise<string> {
  const { workspace, journal } = run;
  const hidden = hiddenPaths(journal.state);
  const names = readdirSync(workspace, { withFileTypes: true })
    .filter(({ name }) => name !== ".git" && name !== OWN_FOLDER && !hidden.includes(join(workspace, name)))
    .map((entry) => oneLine(entry.name, 60) + (entry.isDirectory() ? "/" : ""))
    .sort((a, b) => Number(a.startsWith(".")) - Number(b.startsWith(".")) || (a < b ? -1 : 1));
  const branch = await branchOf(workspace);
  const facts = [
    `Files: ${someOf(names, MAX_NAMES) || "none"}`,
    `Git: ${branch === undefined ? "no repository" : branch === DETACHED ? "a detached HEAD" : `branch ${branch}`}`,
    `System: ${[`${systemName()} ${machine()}`, ...(await versionsOf(run, names))].join(", ")}`,
    `Budget: ${budgetText(journal.state.budget)}`,
  ];
  return section("The project at the start", facts.join("\n"));
}

/** Through the run's shell, since a project's files can choose the program that answers. A new project may use any. */
async function versionsOf(
  { shell, workspace, journal, pausing }: RunContext,
  names: string[],
): Promise<string[]> {
  const used = TOOLCHAINS.filter(
    ({ files }) => journal.state.goal?.new_project || names.some((name) => files.test(name)),
  );
  if (used.length === 0) return [];
  const line = used
    .map(({ program, asked = "--version" }) => `echo "${program}: $(${program} ${asked} 2>&1 | head -n 1)" &`)
    .join("\n");
  const { output } = await shell.run({
    line: `${line}\nwait`,
    cwd: workspace,
    purpose: "check",
    takesChildren: true,
    timeoutSeconds: VERSIONS_SECONDS,
    signal: pausing,
  });
  return used.flatMap(({ program }) => {
    const version = new RegExp(`^${program}: .*?(\\d+\\.\\d+(\\.\\d+)?)`, "m").exec(output)?.[1];
    return version ? `${program} ${version}` : [];
  });
}
