import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { RunState } from "../schema/fold/state.ts";
import type { Check } from "../schema/goal/goal.ts";
import { unlessMissing } from "../util/errors.ts";
import type { Snapshots } from "../workspace/snapshots.ts";
import type { Protection } from "./protection/protection.ts";
import { anyRunners } from "./runners/list.ts";
import { type ChangeContext, ownName } from "./test-history.ts";

const DECLARES_A_TEST = anyRunners(({ declaration }) => declaration);

/** What a history update on `tree` must know of how that tree came to be. */
export async function changeContextOf(
  state: RunState,
  {
    snapshots,
    protection,
    tree,
    sameTree,
  }: { snapshots: Snapshots; protection: Protection | undefined; tree: string; sameTree: boolean },
): Promise<(check: Check) => ChangeContext> {
  const { workspace, renewal } = state;
  const reference = state.reference ?? tree;
  const drafts = new Set(state.drafts.map(({ path }) => path));
  const changes = reference === tree ? [] : await snapshots.changes(reference, tree);
  const changed = new Map(changes.map(({ path, status }) => [path, status]));
  const patch = changes.length > 0 ? await snapshots.diff(reference, tree) : "";
  const written = [
    patch.replace(/^(?!\+).*\n/gm, ""),
    ...[...drafts].map((path) => textAt(join(workspace, path))),
  ].join("\n");
  const excused = new Set(renewal?.files);

  return (check) => ({
    sameTree,
    addedByModel({ file, title }) {
      // In its own check a drafted test is as binding as the user's. Other checks only happen to find it.
      if (file !== undefined && drafts.has(file)) return check.by !== "model";
      if (file !== undefined && changed.get(file) !== "modified") return changed.get(file) === "added";
      return written.includes(stemOf(title)) && !(file === undefined && check.by === "model");
    },
    isExcused({ file, status }) {
      if (renewal === null || file === undefined) return renewal?.all === true;
      // A test that was gone before the user's change to another file did not go because of it.
      return excused.has(file) || (renewal.all && status !== "missing");
    },
    mayMove: ({ file }) =>
      file === undefined ||
      changed.has(file) ||
      protection?.isAllowed(file) === true ||
      !existsSync(join(workspace, file)),
    declaresTests: (file) => DECLARES_A_TEST.test(textAt(join(workspace, file))),
  });
}

/** The part of a title that its source is sure to hold: no parameters, subtests or ordinals. */
function stemOf(title: string): string {
  return ownName(title).replace(/\s*(\[.*|\(.*| #\d+|\/.*)$/, "") || title;
}

/** A file's text, or that of the test files in a package's folder. */
function textAt(path: string): string {
  const stats = unlessMissing(() => statSync(path));
  if (stats?.isFile()) return readFileSync(path, "utf8");
  if (!stats?.isDirectory()) return "";
  const tests = readdirSync(path, { withFileTypes: true }).filter(
    (entry) => entry.isFile() && /test/i.test(entry.name),
  );
  return tests.map(({ name }) => textAt(join(path, name))).join("\n");
}
