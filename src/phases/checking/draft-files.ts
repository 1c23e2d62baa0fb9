// The files of the checks that a model writes: a worker's drafts, and a review's findings.

import { existsSync, mkdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { basename, dirname, extname, join, relative } from "node:path";
import { writeAtomically } from "../../util/atomic-file.ts";
import { unlessMissing } from "../../util/errors.ts";
import { resolveInside } from "../../workspace/paths.ts";
import { restoreTree, takeSnapshot } from "../../workspace/tracking/files.ts";
import type { RunContext } from "../context.ts";
import { fileGuardsOf } from "../permissions/permits.ts";
import { protectionOf } from "./protect.ts";

const NOT_FOR_DRAFTS = /^$|(^|\/)\.(git|untildone)(\/|\.|$)/;

export type DraftFile = { path: string; content: string };

/** Drafts only add: they bring no configuration, and replace no file but those that are `replaceable`. */
export async function admitFiles(
  run: RunContext,
  given: readonly DraftFile[],
  replaceable: readonly string[],
): Promise<DraftFile[]> {
  const { workspace } = run;
  const protection = await protectionOf(run);
  const files = given.map(({ path, content }) => ({
    path: relative(workspace, resolveInside(workspace, path)),
    content,
  }));
  for (const { path, content } of files) {
    const guards = [...fileGuardsOf(run).writeGuards];
    if (!replaceable.includes(path)) {
      if (await isTaken(run, { path, content }))
        throw new Error(`${path} is already there. A check's files must be new, so choose another name.`);
      guards.push((write) => protection?.refusal(write));
    }
    for (const guard of guards) {
      const refusal = await guard({ path, before: undefined, after: Buffer.from(content) });
      if (refusal) throw new Error(refusal);
    }
  }
  return files;
}

/** Puts files in the workspace, and removes those that are `dropped`. Gives the reference tree after that. */
export function placeFiles(
  run: RunContext,
  files: readonly DraftFile[],
  dropped: readonly string[] = [],
): Promise<string> {
  return run.tracker.during("tool", () => place(run, files, dropped));
}

async function place(
  run: RunContext,
  files: readonly DraftFile[],
  dropped: readonly string[],
): Promise<string> {
  const { journal, snapshots, workspace } = run;
  const { reference, startTree } = baselineTrees(run);
  const known = journal.state.drafts.map(({ path }) => path);
  await addFiles(
    run,
    files.filter(({ path }) => !known.includes(path)),
  );
  writeFiles(workspace, files);
  const tree = await snapshots.graft(await takeSnapshot(run, "verify"), startTree, dropped);
  if (dropped.length > 0) await restoreTree(run, tree, "untildone");
  return snapshots.graft(reference, tree, [...files.map(({ path }) => path), ...dropped]);
}

export function writeFiles(root: string, files: readonly DraftFile[]): void {
  for (const { path, content } of files) {
    const file = resolveInside(root, path);
    mkdirSync(dirname(file), { recursive: true });
    writeAtomically(file, content);
  }
}

/** Whether any of these commands or sources names the file: by its name, or as a module with no extension. */
export function isNamedIn(texts: readonly string[], path: string): boolean {
  const literal = (text: string): string => text.replace(/[^\w-]/g, "\\$&");
  const [file, stem, folder] = [basename(path), basename(path, extname(path)), basename(dirname(path))].map(
    literal,
  );
  const beforeModule = `/|${folder}\\.|(import|from|mod|unittest|--test|-m) \\.?`;
  const name = new RegExp(`((?<![\\w-])${file}|(${beforeModule})${stem})(?![\\w-])`);
  return texts.some((text) => name.test(text));
}

export function baselineTrees({ journal }: RunContext): { reference: string; startTree: string } {
  const { reference, startTree } = journal.state;
  if (!reference || !startTree) throw new Error("There is no baseline yet.");
  return { reference, startTree };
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
async function isTaken(run: RunContext, { path, content }: DraftFile): Promise<boolean> {
  const { reference } = baselineTrees(run);
  if (NOT_FOR_DRAFTS.test(path) || (await run.snapshots.read(reference, path)) !== undefined) return true;
  const file = join(run.workspace, path);
  const stats = unlessMissing(() => statSync(file));
  return stats !== undefined && !(stats.isFile() && readFileSync(file, "utf8") === content);
}
