import { notices } from "../../agent/notices.ts";
import { Evidence } from "../../store/evidence.ts";
import type { Journal } from "../../store/journal.ts";
import type { WriteGuard } from "../../tools/tool.ts";
import { loadLedger, testFilesIn } from "../../verify/ledger.ts";
import { Protection } from "../../verify/protection/protection.ts";
import { takeSnapshot } from "../files.ts";
import type { Site } from "../run.ts";
import { tell } from "../tell.ts";

const cache = new WeakMap<Journal, { key: string; protection: Promise<Protection> }>();

/** What is protected now. Undefined before the first baseline. */
export async function protectionOf({ journal, snapshots, workspace }: Site): Promise<Protection | undefined> {
  const { goal, reference: tree, ledger, drafts } = journal.state;
  if (!goal || !tree) return undefined;
  const key = JSON.stringify([tree, ledger, goal.checks.length]);
  if (cache.get(journal)?.key !== key) {
    const testFiles = testFilesIn(loadLedger(new Evidence(journal.folder), ledger));
    const protection = Protection.of({
      workspace,
      snapshots,
      tree,
      goal,
      testFiles,
      drafted: drafts.map(({ path }) => path),
    });
    cache.set(journal, { key, protection });
  }
  return cache.get(journal)?.protection;
}

/** Makes the wholly protected files read-only for commands, where there is a sandbox. */
export async function sealProtected(site: Site): Promise<void> {
  const { byproducts } = site.journal.state;
  const paths = (await protectionOf(site))?.readOnlyPaths() ?? [];
  site.shell.setReadOnly(paths.filter((path) => !byproducts.includes(path)));
}

/** Makes the file tools refuse what would only be put back. */
export function protectingGuard(site: Site): WriteGuard {
  return async (write) => {
    const why = await (await protectionOf(site))?.refusal(write);
    if (why) site.journal.record({ type: "protection.refused", path: write.path });
    return why && notices.refused(why);
  };
}

/** Takes the user's changes to these paths, as they are in `tree`, into what is protected. */
export async function adoptChanges(site: Site, tree: string, paths: string[]): Promise<void> {
  const { journal, snapshots } = site;
  const { reference } = journal.state;
  if (reference === null) return;
  const grafted = paths.length > 0 ? await snapshots.graft(reference, tree, paths) : reference;
  const breaches = grafted === reference ? [] : ((await (await protectionOf(site))?.breaches(grafted)) ?? []);
  journal.record({
    type: "changes.adopted",
    paths,
    protected: breaches.map(({ path }) => path),
    reference: grafted,
  });
  if (paths.length > 0) tell(journal, notices.usersChanges(paths));
}

/** Puts back what is protected and differs in `tree`, which is the files as they are. Gives the tree after that. */
export async function putBack(site: Site, tree: string): Promise<string> {
  const { journal } = site;
  const protection = await protectionOf(site);
  const breaches = (await protection?.breaches(tree)) ?? [];
  if (breaches.length === 0) return tree;
  // What the checks write themselves is put back too, but is nobody's fault.
  const blamed = breaches.filter(({ path }) => !journal.state.byproducts.includes(path));
  if (blamed.length > 0) {
    journal.record({ type: "protection.enforced", breaches: blamed, saved: tree });
    tell(journal, notices.putBack(blamed));
  }
  await protection?.putBack(breaches);
  await sealProtected(site);
  return takeSnapshot(site, "verify");
}
