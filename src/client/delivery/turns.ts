import { readJournal } from "../../store/journal-reader.ts";
import type { RunFolder } from "../../store/run-folder.ts";
import type { Moment } from "../../workspace/tracking/history.ts";

/** A turn of a conversation, or the whole of a goal. */
export interface Turn {
  /** Its first event, and the files just before its first change. */
  seq: number;
  since: Moment;
  /** When it last changed a file. */
  time: string;
  /** The first thing that the user said in it. */
  request: string;
}

/** The turns that changed files and have not been undone, oldest first. */
export function changingTurns(folder: RunFolder): Turn[] {
  let turns: Turn[] = [];
  let isGoal = false;
  let start: Moment | undefined;
  let current = { seq: 0, request: "" };
  for (const { event } of readJournal(folder.journal)) {
    switch (event.type) {
      case "run.started":
        isGoal = event.kind === "goal";
        current = { seq: event.seq, request: "" };
        break;
      case "run.resumed":
        if (!isGoal) current = { seq: event.seq, request: "" };
        break;
      case "snapshot.taken":
        if (isGoal) start ??= { tree: event.tree };
        break;
      case "message.added":
        if (event.from === "user") current.request ||= event.text;
        break;
      case "files.changed": {
        if (event.by !== "tool" && event.by !== "command") break;
        const turn = turns.at(-1);
        if (turn?.seq === current.seq) turn.time = event.time;
        else
          turns.push({
            ...current,
            since: start ?? { tree: event.from, seq: event.seq - 1 },
            time: event.time,
          });
        break;
      }
      case "changes.undone":
        turns = turns.filter(({ seq }) => seq < event.since);
        break;
    }
  }
  return turns;
}
