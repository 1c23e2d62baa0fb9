import { notices } from "../../agent/notices.ts";
import { tell } from "../../agent/tell.ts";
import type { SharedFinding } from "../../schema/fold/attempts.ts";
import { completeChecks } from "../../schema/goal/given-checks.ts";
import { baselineTrees, type DraftFile, isNamedIn, placeFiles } from "../checking/draft-files.ts";
import type { RunContext } from "../context.ts";

/** Adds the findings against other attempts that apply to this work too. Gives whether there were any. */
export async function takeSharedFindings(run: RunContext): Promise<boolean> {
  const { journal } = run;
  const before = journal.state.findings.length;
  for (const finding of journal.state.sharedFindings) {
    const { findings, goal } = journal.state;
    const fresh = finding.checks.filter((check) => !findings.some((known) => known.run === check.run));
    const files = fresh.length > 0 ? await filesIfApplicable(run, finding) : undefined;
    if (!files) continue;
    const checks = completeChecks(fresh, "model", goal?.checks);
    const { reason, by: from_attempt } = finding;
    const reference = await placeFiles(run, files);
    journal.record({ type: "findings.added", checks, files: finding.files, reason, reference, from_attempt });
  }
  const added = journal.state.findings.slice(before);
  if (added.length > 0) tell(journal, notices.sharedFindings(added));
  return added.length > 0;
}

/**
 * A finding that names a file which only the other attempt made tests that attempt's design, and not the objective.
 * One whose file would replace a different file of this attempt's cannot be added either.
 */
async function filesIfApplicable(run: RunContext, finding: SharedFinding): Promise<DraftFile[] | undefined> {
  const { journal, snapshots } = run;
  const { startTree } = baselineTrees(run);
  const { tree, attempts } = journal.state;
  const files: DraftFile[] = [];
  for (const path of finding.files) {
    const content = (await snapshots.read(finding.reference, path))?.toString();
    const own = (await snapshots.read(tree ?? startTree, path))?.toString();
    if (content === undefined || (own !== undefined && own !== content)) return undefined;
    files.push({ path, content });
  }
  const theirs = attempts[finding.by - 1]?.latest?.tree ?? startTree;
  const [atStart, here] = await Promise.all([snapshots.list(startTree), snapshots.list(tree ?? startTree)]);
  const known = new Set([...atStart, ...here, ...finding.files]);
  const texts = [...finding.checks.map((check) => check.run ?? ""), ...files.map(({ content }) => content)];
  const onlyTheirs = (await snapshots.list(theirs)).filter((path) => !known.has(path));
  return onlyTheirs.some((path) => isNamedIn(texts, path)) ? undefined : files;
}
