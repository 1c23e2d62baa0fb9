import { isUtf8 } from "node:buffer";
import { posix } from "node:path";
import picomatch from "picomatch";
import type { Goal } from "../../schema/goal/goal.ts";
import type { PendingWrite } from "../../tools/tool.ts";
import type { Snapshots } from "../../workspace/snapshots.ts";
import { type Guard, markOf, onlyAddsLines, type TestChange } from "./change.ts";
import { traceChecks } from "./commands/trace.ts";
import { hasWriterAmong } from "./mentions.ts";
import { place, readPlain, remove } from "./put-back.ts";
import { Reference } from "./reference.ts";
import type { Rule } from "./rule.ts";
import { Rulebook } from "./rulebook.ts";
import { findTestFiles, isTestByName } from "./test-files.ts";

export interface ProtectionSource {
  workspace: string;
  snapshots: Snapshots;
  /** The snapshot that holds the protected files in their original form. */
  tree: string;
  goal: Goal;
  /** The files that the runners reported at the baseline. */
  testFiles: readonly string[];
  /** The files of drafted checks. */
  drafted: readonly string[];
  /** What the user has allowed by answering a question, besides the goal's `allow_edit`. */
  freed?: readonly string[];
}

/** Knows which files judge the work, who may change each, and how a tree differs in them. */
export class Protection {
  readonly #protects: (path: string) => boolean;
  readonly #frees: (path: string) => boolean;
  #readOnly: readonly string[] | undefined;
  #newest: { tree: string; changes: Promise<TestChange[]> } | undefined;

  private constructor(
    private readonly source: ProtectionSource,
    private readonly reference: Reference,
    private readonly rulebook: Rulebook,
    /** The files that only hidden checks name. */
    readonly hidden: ReadonlySet<string>,
  ) {
    this.#protects = matcher(source.goal.protect);
    this.#frees = matcher([...source.goal.allow_edit, ...(source.freed ?? [])]);
  }

  static async of(source: ProtectionSource): Promise<Protection> {
    const { workspace, goal, testFiles } = source;
    const reference = await Reference.of(source.snapshots, source.tree);
    const traceOf = (checks: Goal["checks"]) =>
      traceChecks(
        reference,
        checks.flatMap(({ run }) => run ?? []),
        { objective: goal.issue ? "" : goal.objective, workspace },
      );
    const trace = await traceOf(goal.checks);
    const visible = goal.checks.some(({ hidden }) => hidden)
      ? await traceOf(goal.checks.filter(({ hidden }) => !hidden))
      : trace;
    const hidden = new Set([...trace.judges].filter((path) => !visible.judges.has(path)));
    const files = await findTestFiles(reference, testFiles);
    return new Protection(
      source,
      reference,
      new Rulebook(reference, files, trace, testFiles.length > 0),
      hidden,
    );
  }

  /** Whether it would be the same had the runners reported these files. New ones make no difference. */
  holdsFor(testFiles: readonly string[]): boolean {
    const bearing = (files: readonly string[]): string =>
      JSON.stringify([files.length > 0, files.filter((file) => this.reference.has(posix.normalize(file)))]);
    return bearing(testFiles) === bearing(this.source.testFiles);
  }

  guardOf(path: string): Guard {
    if (this.source.drafted.includes(path)) return "draft";
    if (this.#frees(path)) return "none";
    return this.#protects(path) || this.hidden.has(path) ? "user" : "review";
  }

  isFreed(path: string): boolean {
    return this.guardOf(path) === "none";
  }

  /** No review can allow a change to it, so the tools and the sandbox refuse one. */
  isLocked(path: string): boolean {
    return this.guardOf(path) === "user" || this.guardOf(path) === "draft";
  }

  /** Why this write would change something protected, if it would. */
  async refusal({ path, after }: PendingWrite): Promise<string | undefined> {
    const rule = this.isFreed(path) ? undefined : this.#ruleFor(path);
    if (!rule || same(after, await this.#restored(path, rule, after))) return undefined;
    return `${path} is protected: ${rule.why}. Nothing was written.`;
  }

  /** The changes in `tree` that the user has not allowed. */
  async changes(tree: string): Promise<TestChange[]> {
    return (await this.allChanges(tree)).filter(({ guard }) => guard !== "none");
  }

  allChanges(tree: string): Promise<TestChange[]> {
    if (this.#newest?.tree !== tree) this.#newest = { tree, changes: this.#findChanges(tree) };
    return this.#newest.changes;
  }

  /**
   * Makes these paths in the workspace as they are in the snapshot `to`, or else in their original form. In a
   * mixed file only the protected part goes back. Safe to run again.
   */
  async putBack(changes: readonly Pick<TestChange, "path" | "isWhole">[], to?: string): Promise<void> {
    const { workspace, snapshots } = this.source;
    const wanted = to === undefined ? this.reference : await Reference.of(snapshots, to);
    for (const { path, isWhole } of changes) {
      const rule = isWhole ? undefined : this.#ruleFor(path);
      const now = readPlain(workspace, path);
      const bytes = rule && now ? await this.#restored(path, rule, now, wanted) : await wanted.bytes(path);
      if (!bytes) remove(workspace, path);
      else place(workspace, path, bytes, wanted.entries.get(path)?.mode);
    }
  }

  /** `tree` with these changes undone: the new code, and the starting tests. */
  async withStartingTests(tree: string, changes: readonly TestChange[]): Promise<string> {
    const { snapshots } = this.source;
    const current = await Reference.of(snapshots, tree);
    const parts: { path: string; bytes: Buffer }[] = [];
    for (const { path } of changes) {
      const rule = this.#ruleFor(path);
      const now = rule?.restore && !current.isLink(path) && (await current.bytes(path));
      const bytes = rule && now && (await this.#restored(path, rule, now));
      if (bytes) parts.push({ path, bytes });
    }
    const whole = await snapshots.graft(
      tree,
      this.reference.tree,
      changes.map(({ path }) => path),
    );
    return snapshots.withFiles(whole, parts);
  }

  /** The test files that `tree` has gained, other than those that the user has freed. */
  async newTestsIn(tree: string): Promise<string[]> {
    const { snapshots } = this.source;
    const added = (await snapshots.changes(this.reference.tree, tree))
      .filter(({ path, status }) => status === "added" && !this.isFreed(path))
      .map(({ path }) => path);
    if (added.length === 0) return [];
    const current = await Reference.of(snapshots, tree);
    const tests: string[] = [];
    for (const path of added)
      if (/(^|\/)tests\/[^/]+\.rs$/.test(path) || (await isTestByName(current, path))) tests.push(path);
    return tests;
  }

  /** Whether a fixture that changed while the checks ran on `tree` is one that a starting test writes. */
  async isWrittenByTests(path: string, tree: string): Promise<boolean> {
    const { reference, rulebook } = this;
    if (this.isLocked(path) || !rulebook.isFixture(path)) return false;
    const code = this.guardedPaths().filter((other) => !rulebook.isFixture(other));
    return hasWriterAmong(code, path, reference, await this.source.snapshots.diff(reference.tree, tree));
  }

  /** The files that are protected in whole or in part, and that the user could free. */
  guardedPaths(): string[] {
    return this.reference.paths.filter(
      (path) => ["review", "user"].includes(this.guardOf(path)) && this.#ruleFor(path),
    );
  }

  /** The wholly protected files that the user has not freed. */
  protectedPaths(): string[] {
    return this.reference.paths.filter((path) => {
      const rule = this.isFreed(path) ? undefined : this.#ruleFor(path);
      return rule !== undefined && !rule.mixed;
    });
  }

  /** Of each wholly protected file as it is in `tree`, what `git hash-object --no-filters` gives. */
  async hashes(tree: string): Promise<Record<string, string>> {
    const { entries } = await Reference.of(this.source.snapshots, tree);
    const kept = this.protectedPaths().filter((path) => entries.has(path));
    return Object.fromEntries(kept.map((path) => [path, entries.get(path)?.hash ?? ""]));
  }

  /** The locked files, relative to the workspace. */
  readOnlyPaths(): readonly string[] {
    this.#readOnly ??= this.reference.paths.filter(
      (path) => this.isLocked(path) && !this.reference.isLink(path),
    );
    return this.#readOnly;
  }

  #ruleFor(path: string, moved?: readonly string[]): Rule | undefined {
    if (this.source.drafted.includes(path))
      return {
        why: "it is a check that was drafted for this goal, and only propose_checks or a review can revise it",
      };
    if (this.#protects(path)) return { why: "the goal says so" };
    return this.rulebook.ruleFor(path, moved);
  }

  async #findChanges(tree: string): Promise<TestChange[]> {
    const { snapshots } = this.source;
    const changes = await snapshots.changes(this.reference.tree, tree);
    const ruled = changes.filter(({ path }) => this.#ruleFor(path));
    if (ruled.length === 0) return [];
    const current = await Reference.of(snapshots, tree);
    const rust = changes.map(({ path }) => path).filter((path) => path.endsWith(".rs"));

    const found: TestChange[] = [];
    for (const { path, status } of ruled) {
      let rule = this.#ruleFor(path);
      if (!rule || (await this.#keeps(path, rule, current))) continue;
      if (rust.includes(path)) {
        const moved: string[] = [];
        for (const other of rust) if (other !== path) moved.push(await current.text(other));
        rule = this.#ruleFor(path, moved) ?? rule;
        if (await this.#keeps(path, rule, current)) continue;
      }
      found.push({
        path,
        what: status === "modified" ? "changed" : status,
        why: rule.why,
        guard: this.guardOf(path),
        kind: this.rulebook.kindOf(path),
        ...(await this.#measure(path, rule, current)),
      });
    }
    return found;
  }

  async #measure(
    path: string,
    rule: Rule,
    current: Reference,
  ): Promise<Pick<TestChange, "onlyAdds" | "mark">> {
    const { reference } = this;
    const mark = current.entries.get(path)?.hash ?? "deleted";
    if ([reference, current].some((tree) => !tree.has(path) || tree.isLink(path)))
      return { onlyAdds: false, mark };
    const now = await current.bytes(path);
    const before = await this.#restored(path, rule, now);
    const [oldText = "", newText = ""] = [before, now].map((bytes) => bytes?.toString("latin1"));
    return { onlyAdds: onlyAddsLines(oldText, newText), mark: rule.mixed ? markOf(oldText, newText) : mark };
  }

  async #keeps(path: string, rule: Rule, current: Reference): Promise<boolean> {
    const { reference } = this;
    if (current.isLink(path) !== reference.isLink(path)) return false;
    // Only its mode changed, as when a script is made executable.
    if (current.entries.get(path)?.hash === reference.entries.get(path)?.hash) return true;
    if (!rule.restore) return false;
    const now = await current.bytes(path);
    return same(now, await this.#restored(path, rule, now));
  }

  /** The nearest thing to `now` that keeps the rule. Undefined is an absent file. */
  async #restored(
    path: string,
    { restore, mixed }: Rule,
    now: Buffer | undefined,
    wanted = this.reference,
  ): Promise<Buffer | undefined> {
    const before = await wanted.bytes(path);
    if (!restore || wanted.isLink(path) || (!now && !mixed)) return before;
    // Latin-1 gives every byte back as it was.
    const encoding = [before, now].every((bytes) => !bytes || isUtf8(bytes)) ? "utf8" : "latin1";
    const [oldText = "", newText = ""] = [before, now].map((bytes) => bytes?.toString(encoding));
    const text = restore(oldText, newText);
    if (text === newText) return now;
    return text === oldText ? before : Buffer.from(text, encoding);
  }
}

/** A pattern also covers what is under the folders that it matches. */
export function matcher(globs: readonly string[]): (path: string) => boolean {
  const patterns = globs.map((glob) => posix.normalize(glob).replace(/\/$/, ""));
  const matches = picomatch(
    patterns.flatMap((pattern) => [pattern, `${pattern}/**`]),
    { dot: true },
  );
  return (path) => patterns.includes(path) || matches(path);
}

function same(one: Buffer | undefined, other: Buffer | undefined): boolean {
  return one && other ? one.equals(other) : one === other;
}
