import { MAIN_THREAD } from "../schema/events/conversation.ts";
import type { Recorder } from "../schema/fold/state.ts";

/** The model gets `text` at its next step. Between a goal's turns it waits for the brief, so that no compaction drops it. */
export function tell(recorder: Recorder, text: string): void {
  const { kind, stage } = recorder.state;
  if (kind === "conversation" || stage === "planning" || stage === "acting")
    recorder.record({ type: "message.added", thread: MAIN_THREAD, from: "untildone", text });
  else recorder.record({ type: "notice.queued", text });
}
