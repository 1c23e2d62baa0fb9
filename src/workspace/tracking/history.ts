import type { Author } from "../../schema/events/snapshots.ts";
import type { RunState } from "../../schema/fold/state.ts";
import { glimpseJournal } from "../../store/journal-reader.ts";
import { RunFolder } from "../../store/run-folder.ts";

/** How the workspace got from one snapshot to the next. */
export interface Step {
  seq: number;
  from: string;
  to: string;
  by: Author;
  /** Only these paths changed in this way. The release recorded the user's changes so. */
  paths?: string[];
}

/** A snapshot, and an event at or after which the workspace had it. Without one, its first appearance is meant. */
export interface Moment {
  tree: string;
  seq?: number;
}

export interface History {
  steps: Step[];
  /** The user's own commits, pulls and resets. */
  headMoves: { seq: number; from: string; to: string }[];
}

const TELLING =
  /^(files\.changed|head\.moved|snapshot\.taken|restore\.finished|(changes|checkout)\.adopted|attempts\.\w+)$/;

/**
 * What has happened to the workspace since that moment: up to now, or up to when it last became `until`. It is read
 * from the journal, so that the state stays small. An attempt's history is the run's up to the split, and then its own.
 */
export function historySince(
  { id, seq: newest, attempt }: RunState,
  moment: Moment,
  until?: string,
): History {
  const steps: Step[] = [];
  const headMoves: History["headMoves"] = [];
  let tree: string | undefined;
  let isHandedOver = false;
  /** The newest step, if the release recorded it, and so without an author. */
  let unsigned: Step | undefined;
  /** The events between which several attempts were at work. */
  const race = { from: Number.POSITIVE_INFINITY, to: Number.POSITIVE_INFINITY };
  const reach = (seq: number, to: string, by: Author): void => {
    if (to !== tree) steps.push({ seq, from: tree ?? to, to, by });
    tree = to;
  };

  for (const { type = "", seq, read } of glimpseJournal(new RunFolder(id).journal, newest)) {
    const event = TELLING.test(type) ? read() : undefined;
    if (!event || (seq > race.from && event.attempt !== attempt?.number)) continue;
    switch (event.type) {
      case "attempts.started":
        race.from = seq;
        break;
      case "attempts.finished":
        race.to = seq;
        break;
      case "files.changed":
        // In an attempt's copy, its background jobs are the only ones who could have done it.
        reach(seq, event.tree, event.attempt && event.by === "unknown" ? "tool" : event.by);
        break;
      case "restore.finished":
        reach(seq, event.tree, "tool");
        break;
      case "checkout.adopted":
        reach(seq, event.tree, "user");
        reach(seq, event.from, "tool");
        break;
      case "snapshot.taken": {
        const isNews = tree !== undefined && event.tree !== tree;
        reach(seq, event.tree, isNews && isHandedOver ? "user" : "tool");
        unsigned = isNews && !isHandedOver ? steps.at(-1) : undefined;
        isHandedOver = event.why === "end" || (event.why === "restore" && isHandedOver);
        break;
      }
      case "changes.adopted":
        if (unsigned) Object.assign(unsigned, { by: "user", paths: event.paths });
        break;
      case "head.moved":
        if (event.by === "user") headMoves.push({ seq, from: event.from, to: event.to });
        break;
    }
  }

  const arrivals = steps.filter(({ to }) => to === moment.tree);
  const arrival = arrivals.findLast(({ seq }) => seq <= (moment.seq ?? 0)) ?? arrivals[0];
  const { seq: at = 0 } = moment;
  // An attempt's snapshot has nothing of what happened to the workspace after the split.
  const isOfCopy = !attempt && at > race.from && at < race.to;
  const since = arrival?.seq ?? (isOfCopy ? race.from : at);
  const end = steps.findLast(({ to }) => to === until)?.seq ?? newest;
  return {
    steps: steps.filter(({ seq }) => seq > since && seq <= end),
    headMoves: headMoves.filter(({ seq }) => seq > since),
  };
}
