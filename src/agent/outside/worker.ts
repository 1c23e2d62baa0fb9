import { MAIN_THREAD, type ToolCall } from "../../schema/events/conversation.ts";
import type { TurnEnd } from "../../schema/events/pursuit.ts";
import { workerSettings } from "../../schema/fold/agent.ts";
import { finalReply, threadOf } from "../../schema/fold/threads.ts";
import { callTool, type Toolbox } from "../../tools/pipeline.ts";
import type { Turn, Worker } from "../worker.ts";
import { AgentFailure, type AgentProgram, type Invocation } from "./program.ts";
import { callsIn, promptFor } from "./prompt.ts";
import { recover } from "./recovery.ts";
import { runAgent } from "./run-agent.ts";
import { TranscriptWriter } from "./transcript-writer.ts";

export interface Parts extends Pick<Invocation, "refusalOf"> {
  program: AgentProgram;
  /** With only the tools that a reply's text can call. */
  toolbox: Toolbox;
  /** What a new session is told that the agent would not find by itself. */
  known: string;
  onText(text: string): void;
}

const RESULT_BYTES = 8000;

/** We end the agent's process between two of its steps: the turn is over, or there is news for it. */
class Interrupted extends Error {}

/** Another agent program as the worker. Each prompt gets a process of its own, so none runs beside the checks. */
export function outsideWorker(parts: Parts): Worker {
  const { recorder } = parts.toolbox;
  return {
    plan: (turn) => work(parts, turn),
    act: (turn) => work(parts, turn),
    // It makes room by itself, so this is the user asking. The next prompt opens a new session.
    async compact() {
      const kept = threadOf(recorder.state).messages.length;
      const opening = "The older messages were dropped.";
      recorder.record({ type: "context.replaced", thread: MAIN_THREAD, opening, kept });
    },
  };
}

async function work(parts: Parts, turn: Turn): Promise<TurnEnd> {
  const { recorder } = parts.toolbox;
  const { agent: name = "" } = workerSettings(recorder.state);
  const before = recorder.state.model?.name;
  if (before !== name) recorder.record({ type: "model.chosen", name, window: 0, replaces: before });
  let isSessionLost = false;
  for (;;) {
    const { state } = recorder;
    if (state.unanswered.length === 0 && finalReply(threadOf(state)) !== undefined) return "replied";
    const stop = turn.mustStop();
    if (stop) return stop;

    const session = isSessionLost ? undefined : state.session?.id;
    isSessionLost = false;
    try {
      for (const call of await prompt(parts, turn, session)) await answer(parts, turn, call);
    } catch (error) {
      if (error instanceof Interrupted) continue;
      if (!(error instanceof AgentFailure)) throw error;
      recover(recorder, parts.program, error);
      isSessionLost = true;
    }
  }
}

/** Gives the calls in the text of its reply. */
async function prompt(parts: Parts, turn: Turn, session: string | undefined): Promise<ToolCall[]> {
  const { program, known, onText, refusalOf } = parts;
  const { recorder, outputs, shell, workspace, tools } = parts.toolbox;
  turn.signal.throwIfAborted();
  const interrupt = new AbortController();
  const onAbort = (): void => interrupt.abort(turn.signal.reason);
  const onStep = (): void => {
    if (turn.mustStop() || recorder.state.unanswered.length > 0) interrupt.abort(new Interrupted());
  };
  const transcript = new TranscriptWriter({ recorder, outputs, onText, onStep });

  recorder.record({ type: "agent.started", session });
  turn.signal.addEventListener("abort", onAbort);
  try {
    const { state } = recorder;
    const text = promptFor(state, tools, session === undefined, known);
    const reply = await runAgent(
      { program, shell, workspace, settings: workerSettings(state), isPlanning: state.stage === "planning" },
      { prompt: text, session, transcript, refusalOf, signal: interrupt.signal },
    ).finally(() => transcript.settle());
    const calls = callsIn(reply, tools, `call_${recorder.state.seq}`);
    transcript.reply(reply, calls);
    return calls;
  } finally {
    turn.signal.removeEventListener("abort", onAbort);
    transcript.close();
  }
}

async function answer({ toolbox }: Parts, { signal }: Turn, call: ToolCall): Promise<void> {
  const { recorder } = toolbox;
  await callTool(toolbox, call, { thread: MAIN_THREAD, maxBytes: RESULT_BYTES, signal });
  if (recorder.state.blocker !== null) return;
  const result = threadOf(recorder.state).messages.findLast(({ role }) => role === "tool")?.text;
  const text = `The result of ${call.name}:\n${result}`;
  recorder.record({ type: "message.added", thread: MAIN_THREAD, from: "untildone", text });
}
