import { mkdirSync, mkdtempSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { rm } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Shell } from "../../process/shell.ts";
import { someOf } from "../../util/format.ts";
import type { Snapshots } from "../../workspace/snapshots.ts";
import { LINK } from "../protection/reference.ts";
import { reconfigureBuilds } from "./build-folders.ts";
import { missingDependencies, supplyDependencies } from "./dependencies.ts";
import { reuseIgnored } from "./ignored.ts";
import { redirectEditables, redirectedVariables, usePoetryEnvironment } from "./imports.ts";
import { rebuild } from "./rebuild.ts";
import { giveRepository } from "./repository.ts";
import { type CopySite, intoCopy, runIn } from "./site.ts";
import type { StartingState } from "./start.ts";

export { StartingState, surveyAgain, surveyStart } from "./start.ts";

export interface Copy {
  path: string;
  /** To be added to the environment of every command that runs in it. */
  env: Record<string, string>;
  dependencies: "setup" | "reused" | "installed" | "none";
  /** Setup or an install failed: the command and its output. */
  failure?: string;
  weaknesses: string[];
  /** Why imports would resolve outside the copy. */
  leak?: string;
  dispose(): Promise<void>;
}

export interface CopyOrder {
  workspace: string;
  snapshots: Snapshots;
  tree: string;
  start: StartingState;
  setup?: string | undefined;
  shell: Shell;
  signal: AbortSignal;
}

/** A place for the checks that holds a snapshot, the user's own ignored files, and nothing else. */
export async function makeCopy(order: CopyOrder): Promise<Copy> {
  const holder = mkdtempSync(join(order.shell.temp, "copy-"));
  // Under the same name, which some projects import themselves by.
  const path = join(holder, basename(order.workspace));
  const dispose = async (): Promise<void> => {
    await order.shell.services.stop(path);
    await rm(holder, { recursive: true, force: true, maxRetries: 3 });
  };
  try {
    return { ...(await fill(order, path)), dispose };
  } catch (error) {
    await dispose();
    throw error;
  }
}

async function fill(order: CopyOrder, path: string): Promise<Omit<Copy, "dispose">> {
  const { workspace, snapshots, tree, start, setup, shell, signal } = order;
  mkdirSync(path);
  await snapshots.export(tree, path);
  const entries = await snapshots.entries(tree);
  const site: CopySite = {
    workspace,
    path,
    files: entries.map((entry) => entry.path),
    start,
    env: {},
    shell,
    signal,
  };
  site.env = redirectedVariables(site);
  for (const entry of entries) if (entry.mode === LINK) redirectLink(site, join(path, entry.path));
  await usePoetryEnvironment(site);
  await giveRepository(site);
  const { changed, leftOut } = await reuseIgnored(site);

  const { how, failure } = setup ? await runSetup(site, setup) : await supplyDependencies(site);
  if (!failure) await reconfigureBuilds(site);
  const leak = await redirectEditables(site);
  if (!setup && !failure) await rebuild(site, leftOut);
  const weaknesses =
    changed.length > 0 ? [`ignored files changed during the run and were reused: ${someOf(changed)}`] : [];
  return {
    path,
    env: site.env,
    dependencies: how,
    weaknesses,
    ...(failure && { failure }),
    ...(leak && { leak }),
  };
}

/** A setup that only builds needs the dependencies to be there, and gets a second try with them. */
async function runSetup(
  site: CopySite,
  setup: string,
): Promise<{ how: Copy["dependencies"]; failure?: string }> {
  const first = await runIn(site, setup);
  const installs = /\b(install|ci|sync|venv)\b/.test(setup);
  if (missingDependencies(site).length === 0 || (first.failure && installs))
    return { ...first, how: "setup" };
  const supplied = await supplyDependencies(site);
  return first.failure && !supplied.failure ? { ...(await runIn(site, setup)), how: supplied.how } : supplied;
}

function redirectLink(site: CopySite, link: string): void {
  const target = intoCopy(site, readlinkSync(link));
  rmSync(link);
  symlinkSync(target, link);
}
