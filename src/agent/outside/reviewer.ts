import type { TurnEnd } from "../../schema/events/pursuit.ts";
import { REVIEW_THREAD } from "../../schema/events/review.ts";
import { workerSettings } from "../../schema/fold/agent.ts";
import { finalReply, type Thread, threadOf } from "../../schema/fold/threads.ts";
import { callTool } from "../../tools/pipeline.ts";
import { type Reviewer, type ReviewerParts, reviewerRules } from "../reviewer.ts";
import { paragraphs, section } from "../template.ts";
import type { Turn } from "../worker.ts";
import { AgentFailure, type AgentProgram, type Invocation } from "./program.ts";
import { blocksIn } from "./prompt.ts";
import howToCall from "./prompts/reviewing.md";
import { recover } from "./recovery.ts";
import { runAgent } from "./run-agent.ts";
import { TranscriptWriter } from "./transcript-writer.ts";

interface Parts extends ReviewerParts, Pick<Invocation, "refusalOf"> {
  program: AgentProgram;
}

const RESULT_BYTES = 8000;
/** A session whose blocks were refused is followed by one more, which is told why. */
const MAX_SESSIONS = 2;

/** We end the agent's process between two of its steps. */
class Stopped extends Error {}

/** A new session of another agent program as the reviewer. It is never resumed, since it belongs to one copy. */
export function outsideReviewer(parts: Parts): Reviewer {
  return { inspect: (turn) => inspect(parts, turn), compact: async () => {} };
}

async function inspect(parts: Parts, turn: Turn): Promise<TurnEnd> {
  const { recorder } = parts.toolbox;
  for (let sessions = 1; finalReply(threadOf(recorder.state, REVIEW_THREAD)) === undefined; sessions++) {
    const stop = turn.mustStop();
    if (stop) return stop;
    try {
      if ((await runSession(parts, turn)) || sessions >= MAX_SESSIONS) break;
    } catch (error) {
      if (error instanceof AgentFailure) recover(recorder, parts.program, error, REVIEW_THREAD);
      else if (!(error instanceof Stopped)) throw error;
    }
  }
  return "replied";
}

/** Gives whether every call in its reply succeeded. */
async function runSession(
  { program, toolbox, instructions, refusalOf }: Parts,
  turn: Turn,
): Promise<boolean> {
  const { recorder, outputs, shell, workspace, tools, commandOptions } = toolbox;
  const thread = (): Thread => threadOf(recorder.state, REVIEW_THREAD);
  const stop = new AbortController();
  const onStep = (): void => void (turn.mustStop() && stop.abort(new Stopped()));
  const transcript = new TranscriptWriter({
    recorder,
    outputs,
    onText: () => {},
    onStep,
    thread: REVIEW_THREAD,
  });
  const settings = workerSettings(recorder.state);
  const names = tools.map(({ name }) => name);
  const prompt = paragraphs(
    reviewerRules(toolbox, instructions),
    ...soFar(thread(), names),
    howToCall.trim(),
  );

  recorder.record({ type: "agent.started", thread: REVIEW_THREAD });
  try {
    const reply = await runAgent(
      {
        program,
        shell,
        workspace,
        settings: { ...settings, model: settings.review_model ?? settings.model },
        commandOptions,
      },
      {
        prompt,
        session: undefined,
        transcript,
        refusalOf,
        signal: AbortSignal.any([turn.signal, stop.signal]),
      },
    ).finally(() => transcript.settle());
    const { text, calls } = blocksIn(reply, names, `call_${recorder.state.seq}`);
    transcript.reply(text, calls);
    for (const call of calls)
      await callTool(toolbox, call, { thread: REVIEW_THREAD, maxBytes: RESULT_BYTES, signal: turn.signal });
    const results = calls.length > 0 ? thread().messages.slice(-calls.length) : [];
    return results.every((result) => result.role === "tool" && result.ok);
  } finally {
    transcript.close();
  }
}

/** The brief, and what came of an earlier session's blocks. */
function soFar({ messages }: Thread, tools: readonly string[]): string[] {
  return messages.flatMap((message) => {
    if (message.role === "user") return message.text;
    const isOurs = message.role === "tool" && tools.includes(message.name);
    return isOurs ? section(`The result of your earlier ${message.name}`, message.text) : [];
  });
}
