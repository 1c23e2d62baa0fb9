import * as client from "../../client/index.ts";
import type { Request } from "../../schema/request.ts";
import { loadRun } from "../../store/checkpoint.ts";
import { type Place, readJournal, START } from "../../store/journal-reader.ts";
import { RunFolder } from "../../store/run-folder.ts";
import { narrate } from "../text/narrate.ts";
import { field } from "../text/summary.ts";
import { print, printJson } from "./print.ts";

interface Flags {
  json?: boolean;
}

export async function startDetached(
  request: Exclude<Request, { kind: "resume" }>,
  flags: Flags,
): Promise<number> {
  return announce(await client.start(request), START, flags);
}

export async function resumeDetached(
  folder: RunFolder,
  terms: Pick<Request, "settings" | "overrides">,
  flags: Flags,
): Promise<number> {
  const { state, offset } = loadRun(folder);
  await client.resume(folder.id, terms);
  return announce(folder.id, { seq: state.seq, offset }, flags);
}

/** Standard output gets the id alone, for `id=$(untildone run --detach …)`; with `--json`, the first event. */
function announce(id: string, from: Place, { json }: Flags): number {
  const events = Array.from(readJournal(new RunFolder(id).journal, from), ({ event }) => event);
  if (json) {
    printJson(events[0]);
    return 0;
  }
  const { state } = client.status(id);
  const told = events.filter(({ type }) => /^run\.(started|resumed|warned)$/.test(type));
  const next = field("Next", `untildone attach ${id}`, "strong");
  print([...told.flatMap((event) => narrate(event, state)), next], process.stderr);
  process.stdout.write(`${id}\n`);
  return 0;
}
