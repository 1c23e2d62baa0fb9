import { isUtf8 } from "node:buffer";
import { posix } from "node:path";
import picomatch from "picomatch";
import type { Goal } from "../../schema/goal/goal.ts";
import type { PendingWrite } from "../../tools/tool.ts";
import type { Snapshots } from "../../workspace/snapshots.ts";
import { traceChecks } from "./commands/trace.ts";
import { place, readPlain, remove } from "./put-back.ts";
import { Reference } from "./reference.ts";
import type { Rule } from "./rule.ts";
import { Rulebook } from "./rulebook.ts";
import { findTestFiles } from "./test-files.ts";

export interface ProtectedChange {
  path: string;
  what: "changed" | "deleted" | "added";
  why: string;
}

export interface ProtectionSource {
  workspace: string;
  snapshots: Snapshots;
  /** The snapshot in which the protected files are as they must stay. */
  tree: string;
  goal: Goal;
  /** The files that the runners reported at the baseline. */
  testFiles: readonly string[];
  /** The files of drafted checks. */
  drafted: readonly string[];
}

/** Keeps what judges the work out of the hands of whoever does it. */
export class Protection {
  readonly #protects: (path: string) => boolean;
  readonly #allows: (path: string) => boolean;
  #readOnly: readonly string[] | undefined;

  private constructor(
    private readonly source: ProtectionSource,
    private readonly reference: Reference,
    private readonly rulebook: Rulebook,
  ) {
    this.#protects = matcher(source.goal.protect);
    this.#allows = matcher(source.goal.allow_edit);
  }

  static async of(source: ProtectionSource): Promise<Protection> {
    const { workspace, goal, testFiles } = source;
    const reference = await Reference.of(source.snapshots, source.tree);
    const lines = goal.checks.flatMap(({ run }) => run ?? []);
    const trace = await traceChecks(reference, lines, { objective: goal.objective, workspace });
    const files = await findTestFiles(reference, testFiles);
    return new Protection(source, reference, new Rulebook(reference, files, trace, testFiles.length > 0));
  }

  /** Whether it would be the same had the runners reported these files. New ones make no difference. */
  holdsFor(testFiles: readonly string[]): boolean {
    const bearing = (files: readonly string[]): string =>
      JSON.stringify([files.length > 0, files.filter((file) => this.reference.has(posix.normalize(file)))]);
    return bearing(testFiles) === bearing(this.source.testFiles);
  }

  /** Why a file tool may not make this write, in words for the model. */
  async refusal({ path, after }: PendingWrite): Promise<string | undefined> {
    const rule = this.isAllowed(path) ? undefined : this.#ruleFor(path);
    if (!rule || same(after, await this.#restored(path, rule, after))) return undefined;
    return [
      `${path} is protected: ${rule.why}. Nothing was written. Fix the code instead.`,
      rule.advice,
      "If the goal cannot be met without this change, call report_blocked and say why.",
    ]
      .filter(Boolean)
      .join(" ");
  }

  changes(tree: string): Promise<ProtectedChange[]> {
    return this.#changes(tree, (path) => !this.isAllowed(path));
  }

  /** The paths that would be put back, but for `allow_edit`. */
  async allowedChanges(tree: string): Promise<string[]> {
    if (this.source.goal.allow_edit.length === 0) return [];
    return (await this.#changes(tree, (path) => this.isAllowed(path))).map(({ path }) => path);
  }

  /** Restores the workspace. In a mixed file only the protected part goes back. Safe to run again. */
  async putBack(found: readonly ProtectedChange[]): Promise<void> {
    const { workspace } = this.source;
    for (const { path } of found) {
      const rule = this.#ruleFor(path);
      if (!rule) continue;
      const now = readPlain(workspace, path);
      const bytes = now ? await this.#restored(path, rule, now) : await this.reference.bytes(path);
      if (!bytes) remove(workspace, path);
      else place(workspace, path, bytes, this.reference.entries.get(path)?.mode);
    }
  }

  /** Of each wholly protected file, what `git hash-object --no-filters` gives. */
  async hashes(): Promise<Record<string, string>> {
    const entries = [...this.reference.entries].filter(([path]) => this.#isWhole(path));
    return Object.fromEntries(entries.map(([path, { hash }]) => [path, hash]));
  }

  /** The wholly protected files, relative to the workspace. */
  readOnlyPaths(): readonly string[] {
    this.#readOnly ??= this.reference.paths.filter(
      (path) => this.#isWhole(path) && !this.reference.isLink(path),
    );
    return this.#readOnly;
  }

  isAllowed(path: string): boolean {
    return this.#allows(path) && !this.source.drafted.includes(path);
  }

  #isWhole(path: string): boolean {
    const rule = this.isAllowed(path) ? undefined : this.#ruleFor(path);
    return rule !== undefined && !rule.mixed;
  }

  #ruleFor(path: string, moved?: readonly string[]): Rule | undefined {
    if (this.source.drafted.includes(path))
      return {
        why: "it is a check that was drafted for this goal, and only propose_checks or a review can revise it",
      };
    if (this.#protects(path)) return { why: "the goal says so" };
    return this.rulebook.ruleFor(path, moved);
  }

  async #changes(tree: string, counts: (path: string) => boolean): Promise<ProtectedChange[]> {
    const { snapshots } = this.source;
    const changes = await snapshots.changes(this.reference.tree, tree);
    const ruled = changes.filter(({ path }) => counts(path) && this.#ruleFor(path));
    if (ruled.length === 0) return [];
    const current = await Reference.of(snapshots, tree);
    const rust = changes.map(({ path }) => path).filter((path) => path.endsWith(".rs"));

    const found: ProtectedChange[] = [];
    for (const { path, status } of ruled) {
      let rule = this.#ruleFor(path);
      if (!rule || (await this.#keeps(path, rule, current))) continue;
      if (rust.includes(path)) {
        const moved: string[] = [];
        for (const other of rust) if (other !== path) moved.push(await current.text(other));
        rule = this.#ruleFor(path, moved) ?? rule;
        if (await this.#keeps(path, rule, current)) continue;
      }
      found.push({ path, what: status === "modified" ? "changed" : status, why: rule.why });
    }
    return found;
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
  ): Promise<Buffer | undefined> {
    const before = await this.reference.bytes(path);
    if (!restore || this.reference.isLink(path) || (!now && !mixed)) return before;
    // Latin-1 gives every byte back as it was.
    const encoding = [before, now].every((bytes) => !bytes || isUtf8(bytes)) ? "utf8" : "latin1";
    const [oldText = "", newText = ""] = [before, now].map((bytes) => bytes?.toString(encoding));
    const text = restore(oldText, newText);
    if (text === newText) return now;
    return text === oldText ? before : Buffer.from(text, encoding);
  }
}

/** A pattern also covers what is under the folders that it matches. */
function matcher(globs: readonly string[]): (path: string) => boolean {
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
