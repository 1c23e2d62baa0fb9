import { existsSync } from "node:fs";
import { paragraphs, section } from "../agent/template.ts";
import { excerpt } from "../process/excerpt.ts";
import type { Message } from "../schema/events/conversation.ts";
import { EMPTY_STATE, type Recorder, type RunState } from "../schema/fold/state.ts";
import { threadOf } from "../schema/fold/threads.ts";
import { loadRun } from "../store/checkpoint.ts";
import { RunFolder } from "../store/run-folder.ts";
import { oneLine } from "../util/format.ts";

const MOST_BYTES = { told: 16_000, message: 4000, said: 4000 };

/** Tells a goal's model of the conversation that led to it, or a conversation's model how a goal has fared. */
export function carryContext(recorder: Recorder, from: string): void {
  const folder = new RunFolder(from);
  // A conversation with no turn has nothing to tell, but an editor finds its way back to the goal by this.
  const state = existsSync(folder.journal) ? loadRun(folder).state : EMPTY_STATE;
  const said = state.goal ? [] : newest(state.said, MOST_BYTES.said);
  const text = state.goal ? accountOf(state) : recapOf(state);
  recorder.record({ type: "context.carried", from, text, said });
}

/** Tool results are left out: they are stale, and the files can be read again. */
function recapOf(state: RunState): string {
  const told = newest(threadOf(state).messages.flatMap(linesOf), MOST_BYTES.told);
  return section("Your conversation with the user, before they set this goal", told.join("\n\n"));
}

function linesOf(message: Message): string[] {
  if (message.role === "tool") return [];
  const text = excerpt(message.text.trim(), MOST_BYTES.message);
  if (message.role === "user") return [`User: ${text}`];
  const calls = message.calls.map((call) => `You called ${call.name} ${oneLine(call.arguments, 160)}`);
  return text ? [`You: ${text}`, ...calls] : calls;
}

function accountOf({ goal, ending, latest }: RunState): string {
  const visible = latest?.results.filter(({ hidden }) => !hidden) ?? [];
  return section(
    "Meanwhile, a goal was pursued in this folder, so its files may have changed",
    paragraphs(
      excerpt(goal?.objective ?? "", MOST_BYTES.message),
      ending && `It is ${ending.outcome}: ${ending.reason}`,
      visible
        .map(({ name, passed, summary }) => `${passed ? "PASSES" : "FAILS"}: ${name}: ${summary}`)
        .join("\n"),
    ),
  );
}

function newest(texts: readonly string[], bytes: number): string[] {
  let room = bytes;
  const tooOld = texts.findLastIndex((text) => {
    room -= Buffer.byteLength(text);
    return room < 0;
  });
  return texts.slice(tooOld + 1);
}
