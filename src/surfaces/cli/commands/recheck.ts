import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { readReceipt } from "../../../checks/receipt.ts";
import { findRun } from "../../../client/stored/catalog.ts";
import { recheck as recheckReceipt } from "../../../client/stored/recheck.ts";
import { UsageError } from "../../../util/errors.ts";
import { line } from "../../text/line.ts";
import { resultLines } from "../../text/summary.ts";
import type { Invocation } from "../action.ts";
import { EXIT_CODES } from "../exit-codes.ts";
import { print, printJson } from "../print.ts";

export async function recheck({ here, args: [given], flags }: Invocation): Promise<number> {
  const isFile = given !== undefined && /[./]/.test(given);
  const receipt = readReceipt(isFile ? resolve(here, given) : receiptOfRun(here, given));
  // A receipt given as a file may have come with the files from another machine.
  const workspace = isFile ? here : receipt.workspace;
  if (!existsSync(workspace))
    throw new UsageError(`${workspace} is gone. In a checkout of it, give the receipt's path.`);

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

function receiptOfRun(here: string, id: string | undefined): string {
  const folder = findRun(here, id, "goal");
  const path = folder.file("receipt.json");
  if (existsSync(path)) return path;
  throw new UsageError(
    `Run ${folder.id} has no receipt, because it has not ended as done. See: untildone status ${folder.id}`,
  );
}
