import * as client from "../../../client/index.ts";
import { changedFiles, spanOf } from "../../../client/stored/span.ts";
import { statLines } from "../../text/delivery.ts";
import { line, type Tone } from "../../text/line.ts";
import type { Invocation } from "../action.ts";
import { print, printJson } from "../print.ts";

const TONES: Record<string, Tone> = { "+": "good", "-": "bad", "@": "quiet", d: "strong" };

export async function diff({ here, args, flags }: Invocation<{ stat?: boolean }>): Promise<void> {
  const observed = client.status(client.findGoalFirst(here, args[0]));
  const span = await spanOf(observed);

  if (flags.json) {
    const files = span ? await changedFiles(observed.state, [span.from, span.to]) : [];
    const patch = flags.stat ? undefined : ((await span?.snapshots.diff(span.from, span.to)) ?? "");
    printJson({ run: observed.state.id, from: span?.from ?? null, to: span?.to ?? null, files, patch });
  } else if (!span || (await span.snapshots.changes(span.from, span.to)).length === 0) {
    print([line("No file has changed.")], process.stderr);
  } else if (flags.stat) {
    print(statLines(await changedFiles(observed.state, [span.from, span.to])));
  } else if (process.stdout.isTTY) {
    const lines = (await span.snapshots.diff(span.from, span.to)).trimEnd().split(/\r?\n/);
    print(lines.map((text) => line(text, TONES[text.charAt(0)])));
  } else {
    // Piped, it stays exact, so that `git apply` takes it.
    process.stdout.write(await span.snapshots.patch(span.from, span.to));
  }
}
