import { resolve } from "node:path";
import { findGoalFirst } from "../../../client/index.ts";
import { gather } from "../../report/gather.ts";
import { htmlOf } from "../../report/html.ts";
import { markdownOf } from "../../report/markdown.ts";
import { line } from "../../text/line.ts";
import type { Invocation } from "../action.ts";
import { print, printJson } from "../print.ts";
import { writeNamedFile } from "../write-file.ts";

export async function report({ here, args, flags }: Invocation<{ html?: string }>): Promise<void> {
  const { report, patch } = await gather(findGoalFirst(here, args[0]));
  if (flags.html !== undefined) writePage(resolve(here, flags.html), htmlOf(report, await patch()));
  if (flags.json) printJson(report);
  else if (flags.html === undefined) print([line(markdownOf(report).trimEnd())]);
}

function writePage(path: string, page: string): void {
  writeNamedFile(path, page);
  print([line(`Wrote ${path}`)], process.stderr);
}
