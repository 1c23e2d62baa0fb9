import { findRun } from "../../../runtime/catalog.ts";
import { snapshotsOf } from "../../../runtime/files.ts";
import { observe } from "../../../runtime/status.ts";
import { line, type Tone } from "../../text/line.ts";
import type { Invocation } from "../action.ts";
import { print, printJson } from "../print.ts";

const TONES: Record<string, Tone> = { "+": "good", "-": "bad", "@": "quiet", d: "strong" };

/** From the run's first snapshot to its newest, or while it runs, to the files as they are. */
export async function diff({ here, args, flags }: Invocation): Promise<void> {
  const { state, status } = observe(findRun(here, args[0]));
  const snapshots = snapshotsOf(state);
  const from = state.startTree;
  const to = from && status === "running" ? await snapshots.peek() : state.tree;
  const files = from && to ? await snapshots.changes(from, to) : [];

  if (flags.json) {
    printJson({ run: state.id, from, to, files, patch: from && to ? await snapshots.diff(from, to) : "" });
  } else if (!from || !to || files.length === 0) {
    print([line("No file has changed.")], process.stderr);
  } else if (process.stdout.isTTY) {
    const lines = (await snapshots.diff(from, to)).trimEnd().split(/\r?\n/);
    print(lines.map((text) => line(text, TONES[text.charAt(0)])));
  } else {
    // Piped, it stays exact, so that `git apply` takes it.
    process.stdout.write(await snapshots.patch(from, to));
  }
}
