import { existsSync, mkdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { ownDrafts } from "../../schema/fold/goal.ts";
import { writeAtomically } from "../../util/atomic-file.ts";
import { unlessMissing } from "../../util/errors.ts";
import { resolveInside } from "../../workspace/paths.ts";
import { restoreTree, takeSnapshot } from "../../workspace/tracking/files.ts";
import type { RunContext } from "../context.ts";
import { fileGuardsOf } from "../permissions/permits.ts";
import { protectionOf } from "./protect.ts";

const NOT_FOR_DRAFTS = /^$|(^|\/)\.(git|untildone)(\/|\.|$)/;

export type DraftFile = { path: string; content: string };

/** Drafts only add: they replace no file but an earlier draft, and bring no configuration. */
export async function admitFiles(
  run: RunContext,
  reference: string,
  given: readonly DraftFile[],
): Promise<DraftFile[]> {
  const { workspace, journal } = run;
  const protection = await protectionOf(run);
  const files = given.map(({ path, content }) => ({
    path: relative(workspace, resolveInside(workspace, path)),
    content,
  }));
  for (const { path, content } of files) {
    const guards = [...fileGuardsOf(run).writeGuards];
    if (!ownDrafts(journal.state).includes(path)) {
      if (await isTaken(run, reference, { path, content }))
        throw new Error(`${path} is already there. A draft only adds files, so choose another name.`);
      guards.push((write) => protection?.refusal(write));
    }
    for (const guard of guards) {
      const refusal = await guard({ path, before: undefined, after: Buffer.from(content) });
      if (refusal) throw new Error(refusal);
    }
  }
  return files;
}

/** Puts a draft in the workspace, in place of the one before it. Gives the reference tree that holds it. */
export async function placeFiles(
  run: RunContext,
  files: readonly DraftFile[],
  { reference, startTree }: { reference: string; startTree: string },
): Promise<string> {
  const { journal, snapshots, workspace } = run;
  const earlier = ownDrafts(journal.state);
  const paths = files.map(({ path }) => path);
  const dropped = earlier.filter((path) => !paths.includes(path));
  await addFiles(
    run,
    files.filter(({ path }) => !earlier.includes(path)),
  );
  writeFiles(workspace, files);
  const tree = await snapshots.graft(await takeSnapshot(run, "verify"), startTree, dropped);
  if (dropped.length > 0) await restoreTree(run, tree, "untildone");
  return snapshots.graft(reference, tree, [...paths, ...dropped]);
}

export function writeFiles(root: string, files: readonly DraftFile[]): void {
  for (const { path, content } of files) {
    const file = resolveInside(root, path);
    mkdirSync(dirname(file), { recursive: true });
    writeAtomically(file, content);
  }
}

/** An ignored file is in no snapshot, so it could be neither protected nor proven. */
async function addFiles(run: RunContext, files: readonly DraftFile[]): Promise<void> {
  const { snapshots, workspace } = run;
  const added = files.filter(({ path }) => !existsSync(join(workspace, path)));
  writeFiles(workspace, added);
  const held = new Set(await snapshots.list(await snapshots.take()));
  const ignored = files.find(({ path }) => !held.has(path));
  if (!ignored) return;
  for (const { path } of added) rmSync(join(workspace, path));
  throw new Error(`Nothing was added: ${ignored.path} is ignored by git, so choose another place.`);
}

/** No snapshot knows of an ignored file, so the disk is asked too. The same text there is a draft that a kill cut short. */
async function isTaken(
  { workspace, snapshots }: RunContext,
  reference: string,
  { path, content }: DraftFile,
): Promise<boolean> {
  if (NOT_FOR_DRAFTS.test(path) || (await snapshots.read(reference, path)) !== undefined) return true;
  const file = join(workspace, path);
  const stats = unlessMissing(() => statSync(file));
  return stats !== undefined && !(stats.isFile() && readFileSync(file, "utf8") === content);
}
