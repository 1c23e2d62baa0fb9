import { notices } from "../../agent/notices.ts";
import { tell } from "../../agent/tell.ts";
import { loadLedger, testFilesIn } from "../../checks/ledger.ts";
import type { TestChange } from "../../checks/protection/change.ts";
import { Protection } from "../../checks/protection/protection.ts";
import { identityOf } from "../../checks/protection/put-back.ts";
import type { Shell } from "../../process/shell.ts";
import { Evidence } from "../../store/evidence.ts";
import type { Journal } from "../../store/journal.ts";
import type { WriteGuard } from "../../tools/tool.ts";
import { takeSnapshot } from "../../workspace/tracking/files.ts";
import { askToChange } from "../approvals/ask-to-change.ts";
import type { RunContext } from "../context.ts";

const cache = new WeakMap<
  Journal,
  { terms: string; ledger: string | null; protection: Promise<Protection> }
>();
const seals = new WeakMap<Shell, string>();

/** What is protected now. Undefined before the first baseline. */
export async function protectionOf({
  journal,
  snapshots,
  workspace,
}: RunContext): Promise<Protection | undefined> {
  const { goal, reference: tree, ledger, drafts, freed } = journal.state;
  if (!goal || !tree) return undefined;
  const drafted = drafts.map(({ path }) => path);
  const terms = JSON.stringify([tree, goal, drafted, freed]);
  const known = cache.get(journal)?.terms === terms ? cache.get(journal) : undefined;
  if (known?.ledger === ledger) return known.protection;

  // Every round has a new ledger, which seldom names other files.
  const testFiles = testFilesIn(loadLedger(new Evidence(journal.folder), ledger));
  const anew = (): Promise<Protection> =>
    Protection.of({ workspace, snapshots, tree, goal, testFiles, drafted, freed });
  const protection =
    known?.protection.then((kept) => (kept.holdsFor(testFiles) ? kept : anew()), anew) ?? anew();
  cache.set(journal, { terms, ledger, protection });
  return protection;
}

/** The same, for the phases that come after the baseline. */
export async function startedProtection(run: RunContext): Promise<Protection> {
  const protection = await protectionOf(run);
  if (!protection) throw new Error("Protection was asked for before the baseline.");
  return protection;
}

/** Makes the locked files read-only for commands, where there is a sandbox. That takes a mount for each. */
export async function sealProtected(run: RunContext): Promise<void> {
  const { shell, workspace, journal } = run;
  const byproducts = new Set(journal.state.byproducts);
  const paths = ((await protectionOf(run))?.readOnlyPaths() ?? []).filter((path) => !byproducts.has(path));
  const seal = journal.state.settings.sandbox === "off" ? "" : identityOf(workspace, paths);
  if (seal !== seals.get(shell)) shell.setReadOnly(paths);
  seals.set(shell, seal);
}

/** Makes the file tools refuse what no review could allow, unless the user allows it there and then. */
export function protectingGuard(run: RunContext): WriteGuard {
  return async (write) => {
    const { path } = write;
    const protection = await protectionOf(run);
    const why = protection?.isLocked(path) && (await protection.refusal(write));
    if (!protection || !why) return undefined;
    const reason = "The model is about to write to it, and only you can allow that.";
    // What changes while the tool waits for an answer is not its doing.
    const ask = (): Promise<boolean> =>
      run.tracker.during("user", () => askToChange(run, { paths: [path], reason, waits: true }));
    if (protection.guardOf(path) === "user" && (await ask())) {
      await sealProtected(run);
      return undefined;
    }
    run.journal.record({ type: "protection.refused", path });
    return notices.refused(why);
  };
}

/** Takes the user's changes to these paths, as they are in `tree`, into what is protected. */
export async function adoptChanges(run: RunContext, tree: string, paths: string[]): Promise<void> {
  const { journal, snapshots } = run;
  const { reference } = journal.state;
  if (reference === null) return;
  const grafted = paths.length > 0 ? await snapshots.graft(reference, tree, paths) : reference;
  const breaches = grafted === reference ? [] : ((await (await protectionOf(run))?.changes(grafted)) ?? []);
  journal.record({
    type: "changes.adopted",
    paths,
    protected: breaches.map(({ path }) => path),
    reference: grafted,
  });
  if (paths.length > 0) tell(journal, notices.usersChanges(paths));
}

/**
 * Puts back the locked files that differ in `tree`, which is the files as they are, and gives the tree after that.
 * Changes to the other protected files stay until they are accounted for, at the end of the round.
 */
export async function putBack(run: RunContext, tree: string): Promise<string> {
  const protection = await protectionOf(run);
  const { byproducts } = run.journal.state;
  const changes = (await protection?.changes(tree)) ?? [];
  const due = changes.filter(({ path }) => protection?.isLocked(path) || byproducts.includes(path));
  const paths = due
    .filter(({ path, guard }) => guard === "user" && !byproducts.includes(path))
    .map(({ path }) => path);
  const reason = "No review can allow a change to a drafted check, a hidden check, or a path under protect.";
  if (paths.length > 0 && (await askToChange(run, { paths, reason, tree, waits: true })))
    return putBack(run, tree);
  return enforce(run, tree, due, reason);
}

/**
 * Puts back the protected files that changed while the checks ran, which took the files from `before` to `after`.
 * `tampered` are those that no test of the start is known to write.
 */
export async function undoChecksWrites(
  run: RunContext,
  before: string,
  after: string,
): Promise<{ tree: string; tampered: string[] }> {
  const { journal } = run;
  const protection = await protectionOf(run);
  if (!protection || before === after) return { tree: after, tampered: [] };
  const earlier = new Set((await protection.changes(before)).map(({ path }) => path));
  const written = (await protection.changes(after)).filter(({ path }) => !earlier.has(path));
  const [paths, tampered]: [string[], string[]] = [[], []];
  for (const { path, what } of written.filter(({ path }) => !journal.state.byproducts.includes(path))) {
    if (await protection.isWrittenByTests(path, before)) paths.push(path);
    else if (what !== "added") tampered.push(path);
  }
  if (paths.length > 0) journal.record({ type: "fixtures.rewritten", paths });
  return { tree: await enforce(run, after, written, "It changed while the checks ran."), tampered };
}

/** Saves `tree`, undoes these changes in it and says why. Gives the tree after that. */
export async function enforce(
  run: RunContext,
  tree: string,
  changes: readonly TestChange[],
  reason: string,
  /** Those of the paths that go back to an earlier round's version, and not to the start's. */
  earlier?: { tree: string; paths: readonly string[] },
): Promise<string> {
  const { journal } = run;
  if (changes.length === 0) return tree;
  // What the checks write themselves is put back too, but is nobody's fault.
  const blamed = changes.filter(({ path }) => !journal.state.byproducts.includes(path));
  if (blamed.length > 0) {
    const breaches = blamed.map(({ path, what, why }) => ({ path, what, why }));
    journal.record({ type: "protection.enforced", breaches, saved: tree, reason });
    tell(journal, notices.putBack(blamed, reason));
  }
  const protection = await protectionOf(run);
  await run.tracker.during("protection", async () => {
    await protection?.putBack(changes.filter(({ path }) => !earlier?.paths.includes(path)));
    if (earlier)
      await protection?.putBack(
        earlier.paths.map((path) => ({ path })),
        earlier.tree,
      );
  });
  await sealProtected(run);
  return takeSnapshot(run, "verify");
}
