import { notices } from "../../agent/notices.ts";
import { tell } from "../../agent/tell.ts";
import { loadLedger, testFilesIn } from "../../checks/ledger.ts";
import { Protection } from "../../checks/protection/protection.ts";
import { identityOf } from "../../checks/protection/put-back.ts";
import type { Shell } from "../../process/shell.ts";
import { Evidence } from "../../store/evidence.ts";
import type { Journal } from "../../store/journal.ts";
import type { WriteGuard } from "../../tools/tool.ts";
import { takeSnapshot } from "../../workspace/tracking/files.ts";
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
  const { goal, reference: tree, ledger, drafts } = journal.state;
  if (!goal || !tree) return undefined;
  const drafted = drafts.map(({ path }) => path);
  const terms = JSON.stringify([tree, goal, drafted]);
  const known = cache.get(journal)?.terms === terms ? cache.get(journal) : undefined;
  if (known?.ledger === ledger) return known.protection;

  // Every round has a new ledger, which seldom names other files.
  const testFiles = testFilesIn(loadLedger(new Evidence(journal.folder), ledger));
  const anew = (): Promise<Protection> =>
    Protection.of({ workspace, snapshots, tree, goal, testFiles, drafted });
  const protection =
    known?.protection.then((kept) => (kept.holdsFor(testFiles) ? kept : anew()), anew) ?? anew();
  cache.set(journal, { terms, ledger, protection });
  return protection;
}

/** Makes the wholly protected files read-only for commands, where there is a sandbox. That takes a mount for each. */
export async function sealProtected(run: RunContext): Promise<void> {
  const { shell, workspace, journal } = run;
  const byproducts = new Set(journal.state.byproducts);
  const paths = ((await protectionOf(run))?.readOnlyPaths() ?? []).filter((path) => !byproducts.has(path));
  const seal = journal.state.settings.sandbox === "off" ? "" : identityOf(workspace, paths);
  if (seal !== seals.get(shell)) shell.setReadOnly(paths);
  seals.set(shell, seal);
}

/** Makes the file tools refuse what would only be put back. */
export function protectingGuard(run: RunContext): WriteGuard {
  return async (write) => {
    const why = await (await protectionOf(run))?.refusal(write);
    if (why) run.journal.record({ type: "protection.refused", path: write.path });
    return why && notices.refused(why);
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

/** Puts back what is protected and differs in `tree`, which is the files as they are. Gives the tree after that. */
export async function putBack(run: RunContext, tree: string): Promise<string> {
  const { journal } = run;
  const protection = await protectionOf(run);
  const breaches = (await protection?.changes(tree)) ?? [];
  if (breaches.length === 0) return tree;
  // What the checks write themselves is put back too, but is nobody's fault.
  const blamed = breaches.filter(({ path }) => !journal.state.byproducts.includes(path));
  if (blamed.length > 0) {
    journal.record({ type: "protection.enforced", breaches: blamed, saved: tree });
    tell(journal, notices.putBack(blamed));
  }
  await run.tracker.during("protection", () => protection?.putBack(breaches));
  await sealProtected(run);
  return takeSnapshot(run, "verify");
}
