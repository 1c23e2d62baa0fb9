import { findReceipt } from "../../../client/stored/find-receipt.ts";
import { recheck as recheckReceipt } from "../../../client/stored/recheck.ts";
import { line } from "../../text/line.ts";
import { resultLines } from "../../text/summary.ts";
import type { Invocation } from "../action.ts";
import { EXIT_CODES } from "../exit-codes.ts";
import { print, printJson } from "../print.ts";

export async function recheck({ here, args: [given], flags }: Invocation): Promise<number> {
  const { receipt, workspace } = findReceipt(here, given);
  const { passed, reason, results } = await recheckReceipt(receipt, workspace, (message) =>
    print([line(message, "warning")], process.stderr),
  );
  if (flags.json) printJson({ run: receipt.run, tree: receipt.tree, passed, reason, results });
  else {
    const failures = results.filter(({ digest }) => digest !== "").map(({ digest }) => line(digest));
    print([...resultLines(results), ...failures, line(reason, passed ? "good" : "bad")]);
  }
  return passed ? EXIT_CODES.done : EXIT_CODES.failed;
}
