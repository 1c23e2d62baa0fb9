import type { Agent } from "../../agent/agent.ts";
import { compact } from "../../agent/context/compact.ts";
import { runLoop } from "../../agent/loop.ts";
import { openThread } from "../../agent/loop-worker.ts";
import taskPrompt from "../../agent/prompts/system-task.md";
import { fill, paragraphs, section } from "../../agent/template.ts";
import { Outage, type Turn } from "../../agent/worker.ts";
import { spentBudget } from "../../machine/budget.ts";
import { inFlightMayExhaust } from "../../machine/in-flight.ts";
import { loopIn } from "../../machine/loops.ts";
import type { Model } from "../../model/model.ts";
import { untilAborted } from "../../process/until-aborted.ts";
import type { TurnEnd } from "../../schema/events/pursuit.ts";
import { taskOf } from "../../schema/fold/tasks.ts";
import { finalReply, taskThread, threadOf } from "../../schema/fold/threads.ts";
import type { Journal } from "../../store/journal.ts";
import { specOf } from "../../tools/arguments.ts";
import { Postponed, type Toolbox } from "../../tools/pipeline.ts";
import type { Job } from "../../tools/task.ts";
import type { ToolContext, ToolResult } from "../../tools/tool.ts";
import { oneLine } from "../../util/format.ts";

const MAX_STEPS = 40;
const ANSWER_NOW =
  "You have no steps left. Call no more tools: reply now with what you found or did, and what remains.";

/** What a run lends its subagents. */
export interface Loan {
  journal: Journal;
  model: Model;
  toolbox: Toolbox;
  instructions: string;
  /** Gives the reason that an answer will not do, if there is one. */
  review?(thread: string, signal: AbortSignal): Promise<string | undefined>;
}

/** Does a job in a thread of its own. All that it knows is in the journal, so a second call goes on with the first. */
export async function runSubagent(loan: Loan, job: Job, context: ToolContext): Promise<ToolResult> {
  const { journal, model, toolbox, instructions } = loan;
  // The plan and the checks stay the main thread's, and without `task` subagents are one level deep.
  const tools = toolbox.tools.filter(({ name, effect }) =>
    effect === "read" ? name !== "task" : job.write && effect !== "note",
  );
  const agent: Agent = {
    model,
    toolbox: { ...toolbox, tools },
    specs: tools.map(specOf),
    thread: taskThread(context.output),
    job: section("Your job", job.prompt),
    onText: () => {},
  };
  openThread(agent, fill(taskPrompt, { instructions }));
  if (threadOf(journal.state, agent.thread).messages.length === 0) say(agent, job.prompt);
  try {
    return await work(loan, agent, context.signal);
  } catch (error) {
    throw error instanceof Outage ? new Postponed(error) : error;
  }
}

async function work(loan: Loan, agent: Agent, signal: AbortSignal): Promise<ToolResult> {
  const { journal, review } = loan;
  const turn: Turn = { signal, mustStop: () => mustStop(loan, agent) };
  for (;;) {
    const end = await runLoop(agent, "task", turn);
    const thread = threadOf(journal.state, agent.thread);
    const { steps, actions } = taskOf(journal.state, agent.thread);
    const answer = finalReply(thread)?.trim();
    if (answer === "") return unfinished(agent, "its answer was empty");
    if (answer !== undefined) {
      const objection = steps < MAX_STEPS ? await review?.(agent.thread, signal) : undefined;
      if (objection === undefined) return { ok: true, text: answer };
      say(agent, objection);
    } else if (end === "crowded") await compact(agent, turn);
    else if (end === "looping") return unfinished(agent, `it was told: "${loopIn(actions)}"`);
    else if (end === "budget") {
      if (spentBudget(journal.state)) return unfinished(agent, "the run's budget ran out");
      if (inFlightMayExhaust(journal.state, loan.model.price)) await nextEvent(journal, signal);
    } else if (steps > MAX_STEPS) return unfinished(agent, `it used its ${MAX_STEPS} steps`);
    else say(agent, ANSWER_NOW);
  }
}

function mustStop({ journal: { state }, model }: Loan, { thread }: Agent): TurnEnd | undefined {
  // Another subagent has met an outage, and this one would only meet it too.
  if (state.waiting) throw new Outage(state.waiting.reason);
  if (spentBudget(state) || inFlightMayExhaust(state, model.price)) return "budget";
  const { steps, actions } = taskOf(state, thread);
  if (loopIn(actions)) return "looping";
  const wasAsked = threadOf(state, thread).messages.at(-1)?.text === ANSWER_NOW;
  return steps > MAX_STEPS || (steps === MAX_STEPS && !wasAsked) ? "step-limit" : undefined;
}

function unfinished({ toolbox: { recorder }, thread }: Agent, why: string): ToolResult {
  const calls = threadOf(recorder.state, thread)
    .messages.flatMap((message) => (message.role === "assistant" ? message.calls : []))
    .map((call) => `- ${call.name} ${oneLine(call.arguments)}`);
  const last = [...new Set(calls)].slice(-10).join("\n");
  return {
    ok: false,
    text: paragraphs(`The task was not finished: ${why}.`, section("Its last calls", last)),
  };
}

function say({ toolbox: { recorder }, thread }: Agent, text: string): void {
  recorder.record({ type: "message.added", thread, from: "untildone", text });
}

async function nextEvent(journal: Journal, signal: AbortSignal): Promise<void> {
  let unsubscribe = (): void => {};
  const next = (): Promise<unknown> => new Promise((resolve) => (unsubscribe = journal.subscribe(resolve)));
  await untilAborted(next, signal).finally(() => unsubscribe());
}
