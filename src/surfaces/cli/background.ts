import * as client from "../../client/index.ts";
import { JournalReader, type Place } from "../../client/journal.ts";
import type { Request } from "../../schema/request.ts";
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
  return announce(await client.start(request), flags);
}

export async function resumeDetached(
  run: string,
  terms: Pick<Request, "settings" | "overrides">,
  flags: Flags,
): Promise<number> {
  const { place } = new JournalReader(run).end();
  await client.resume(run, terms);
  return announce(run, flags, place);
}

/** Standard output gets the id alone, for `id=$(untildone run --detach …)`; with `--json`, the first event. */
function announce(id: string, { json }: Flags, from?: Place): number {
  const events = Array.from(new JournalReader(id).read(from), ({ event }) => event);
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
