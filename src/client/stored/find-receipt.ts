import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { type Receipt, readReceipt } from "../../checks/receipt.ts";
import { UsageError } from "../../util/errors.ts";
import { shellWord } from "../../util/format.ts";
import { findRun } from "./catalog.ts";

/** The receipt at a path, or of a run, by default the newest at `here`; and the folder in which to check it. */
export function findReceipt(here: string, given?: string): { receipt: Receipt; workspace: string } {
  const isFile = given !== undefined && /[./]/.test(given);
  const path = isFile ? resolve(here, given) : receiptOfRun(here, given);
  const receipt = readReceipt(path);
  // A receipt given as a file may have come with the files from another machine.
  const workspace = isFile ? here : receipt.workspace;
  if (!existsSync(workspace))
    throw new UsageError(
      `${workspace} is gone. In a checkout of the run's files, type: untildone recheck ${shellWord(path)}`,
    );
  return { receipt, workspace };
}

function receiptOfRun(here: string, id: string | undefined): string {
  const folder = findRun(here, id, "goal");
  const path = folder.file("receipt.json");
  if (existsSync(path)) return path;
  throw new UsageError(
    `Run ${folder.id} has no receipt, because it has not ended as done. See: untildone status ${folder.id}`,
  );
}
