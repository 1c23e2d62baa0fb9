import { paragraphs } from "../../agent/template.ts";
import { excerpt } from "../../process/excerpt.ts";
import { unanswered } from "../../schema/fold/approvals.ts";
import { someOf } from "../../util/format.ts";
import { maskSecrets } from "../../util/masking.ts";
import type { RunContext } from "../context.ts";
import { askApproval } from "./approvals.ts";
import { Audience } from "./audience.ts";

const DIFF_BYTES = 8000;

interface Request {
  paths: readonly string[];
  reason: string;
  /** The snapshot that holds the changes, if they have been made. */
  tree?: string;
  /** Whether the run waits for somebody who is attached. The question can be answered later either way. */
  waits: boolean;
}

/** Asks the user to free protected paths for the rest of the run. True if they say yes now. */
export async function askToChange(
  run: RunContext,
  { paths, reason, tree, waits }: Request,
): Promise<boolean> {
  const { journal, snapshots } = run;
  const { reference } = journal.state;
  const isAttended = waits && run.audience.isPresent && !run.working.aborted;
  // Somebody who comes back later finds one question, and not one for each round.
  const earlier = isAttended ? [] : unanswered(journal.state).flatMap(({ frees = [] }) => frees);
  const frees = [...new Set([...earlier, ...paths])].sort();
  const diff = tree && reference ? maskSecrets(await snapshots.diff(reference, tree, paths)) : "";
  const asker = isAttended ? run : { journal, audience: new Audience(), working: run.pausing };
  const answer = await askApproval(asker, {
    subject: `change protected files: ${someOf(frees, 10)}`,
    detail: paragraphs(
      `${reason}\nA yes frees these paths for the rest of the run.`,
      frees.length > 10 && frees.join("\n"),
      excerpt(diff, DIFF_BYTES),
    ),
    exact: JSON.stringify(frees),
    frees,
  });
  return answer === "approved";
}
