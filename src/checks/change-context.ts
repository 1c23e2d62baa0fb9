import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { RunState } from "../schema/fold/state.ts";
import type { Check } from "../schema/goal/goal.ts";
import { unlessMissing } from "../util/errors.ts";
import type { Snapshots } from "../workspace/snapshots.ts";
import { type NamedTest, ownName } from "./match-tests.ts";
import { holdsTest } from "./protection/change.ts";
import type { Protection } from "./protection/protection.ts";
import { anyRunners } from "./runners/list.ts";
import type { ChangeContext, KnownTest } from "./test-history.ts";

const DECLARES_A_TEST = anyRunners(({ declaration }) => declaration);
const HAS_DOCTESTS = /^\s*(>>> |\/\/[/!] *```)/m;

interface Sources {
  snapshots: Snapshots;
  protection: Protection | undefined;
  tree: string;
  /** The tree on which the checks last ran. */
  since: string | null;
  sameTree: boolean;
}

/** What a history update on `tree` must know of how that tree came to be. */
export async function changeContextOf(
  state: RunState,
  { snapshots, protection, tree, since, sameTree }: Sources,
): Promise<(check: Check) => ChangeContext> {
  const { workspace, renewal, goal } = state;
  const reference = state.reference ?? tree;
  const drafts = new Set(state.drafts.map(({ path }) => path));
  const changesSince = async (from: string) =>
    new Map(
      (from === tree ? [] : await snapshots.changes(from, tree)).map(({ path, status }) => [path, status]),
    );
  const [changed, recent] = [await changesSince(reference), await changesSince(since ?? reference)];
  const patch = changed.size > 0 ? await snapshots.diff(reference, tree) : "";
  const textOf = readerIn(workspace);
  const added = [patch.replace(/^(?!\+).*\n/gm, ""), ...[...drafts].map(textOf)].join("\n");
  const removedWords = new Set(wordsIn(patch.replace(/^(?!-(?!-- )).*\n/gm, "")));
  const excused = new Set(renewal?.files);
  const testChanges =
    (await protection?.allChanges(tree))?.filter(({ path }) => !state.byproducts.includes(path)) ?? [];

  const sources = [...changed.keys()].filter((path) => !testChanges.some((change) => change.path === path));

  /** A change accounts for the tests that go when it is made, and not for any that go later. */
  const removedBy = (test: KnownTest, check: Check): string[] => {
    const isNew = (path: string): boolean => check.hidden === true || recent.has(path);
    const candidates = testChanges.filter(({ path, guard }) => isNew(path) && guard !== "draft");
    const own = candidates.filter((change) => test.file === undefined || holdsTest(change, test));
    if (own.length > 0) return own.map(({ path }) => path);

    const text = textOf(test.file ?? "");
    const isDoctest = HAS_DOCTESTS.test(text) || text === "";
    const namesRemoved = wordsIn(ownName(test.title)).some(
      (word) => removedWords.has(word) && (isDoctest || !text.includes(word)),
    );
    const shared = candidates.filter(({ kind }) => kind !== "test").map(({ path }) => path);
    if (shared.length > 0 && (test.start === "passed" || namesRemoved)) return shared;
    // A passing doctest, or a test made from data in the source, goes with the source that it was about.
    return test.generated && test.file && test.start !== "failed" && namesRemoved
      ? sources.filter(isNew)
      : [];
  };

  return (check) => ({
    sameTree,
    hasStartingTests: testChanges.every(({ guard }) => guard === "none"),
    addedByModel({ file, title }) {
      // In its own check a drafted test is as binding as the user's. Other checks only happen to find it.
      if (file !== undefined && drafts.has(file)) return check.by !== "model";
      if (file !== undefined && changed.get(file) !== "modified") return changed.get(file) === "added";
      return added.includes(stemOf(title)) && !(file === undefined && check.by === "model");
    },
    isExcused({ file, status }) {
      if (renewal === null || file === undefined) return renewal?.all === true;
      // A test that was gone before the user's change to another file did not go because of it.
      return excused.has(file) || (renewal.all && status !== "missing");
    },
    removedBy: (test) => removedBy(test, check),
    isChanged: (path) => changed.has(path),
    mayMove: ({ file }) =>
      file === undefined ||
      changed.has(file) ||
      protection?.isFreed(file) === true ||
      !existsSync(join(workspace, file)),
    isGenerated: (test) => hasGeneratedName(test, textOf),
    // A model's check may run the user's tests too, but its own are never excused.
    isKnownFailing: (test) =>
      (check.by !== "model" || (test.file !== undefined && !drafts.has(test.file))) &&
      isKnownFailing(test, goal?.known_failing),
    declaresTests: (file) => DECLARES_A_TEST.test(textOf(file)),
  });
}

/** For files that nobody has changed: nothing is excused, and every known test must report again. */
export function strictContext(folder: string, knownFailing?: readonly string[]): ChangeContext {
  const textOf = readerIn(folder);
  return {
    sameTree: false,
    hasStartingTests: true,
    addedByModel: () => false,
    isExcused: () => false,
    removedBy: () => [],
    isChanged: () => false,
    mayMove: () => false,
    isGenerated: (test) => hasGeneratedName(test, textOf),
    isKnownFailing: (test) => isKnownFailing(test, knownFailing),
    declaresTests: (file) => DECLARES_A_TEST.test(textOf(file)),
  };
}

export function isKnownFailing({ id, title }: NamedTest, known: readonly string[] = []): boolean {
  return known.some((text) => id.includes(text) || title.includes(text));
}

function hasGeneratedName({ title, file }: NamedTest, textOf: (path: string) => string): boolean {
  if (file === undefined) return /\d/.test(title);
  const text = textOf(file);
  // A runner that saw no test in a file may report the file as one.
  if (title.endsWith(file)) return false;
  const isWritten = (part: string): boolean => text.includes(part) || file.includes(part);
  const parts = title.split(/\s/.test(title) ? / > |::/ : /::|\.(?![^[]*\])/);
  return !parts.every(isWritten) || (!/test/i.test(title) && HAS_DOCTESTS.test(text));
}

/** The part of a title that its source is sure to hold: no parameters, subtests or ordinals. */
function stemOf(title: string): string {
  return ownName(title).replace(/\s*(\[.*|\(.*| #\d+|\/.*)$/, "") || title;
}

function wordsIn(text: string): string[] {
  return text.match(/[\p{L}\p{N}_]+/gu) ?? [];
}

/** Gives a file's text, or that of the test files in a package's folder. Each is read once. */
function readerIn(root: string): (path: string) => string {
  const texts = new Map<string, string>();
  return (path) => {
    if (path !== "" && !texts.has(path)) texts.set(path, textAt(join(root, path)));
    return texts.get(path) ?? "";
  };
}

function textAt(path: string): string {
  const stats = unlessMissing(() => statSync(path));
  if (stats?.isFile()) return readFileSync(path, "utf8");
  if (!stats?.isDirectory()) return "";
  const tests = readdirSync(path, { withFileTypes: true }).filter(
    (entry) => entry.isFile() && /test/i.test(entry.name),
  );
  return tests.map(({ name }) => textAt(join(path, name))).join("\n");
}
