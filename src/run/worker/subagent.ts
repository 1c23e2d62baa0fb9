import type { Agent } from "../../agent/agent.ts";
import { compact } from "../../agent/context/compact.ts";
import { runLoop } from "../../agent/loop.ts";
import { openThread } from "../../agent/loop-worker.ts";
import taskPrompt from "../../agent/prompts/system-task.md";
import { fill, paragraphs, section } from "../../agent/template.ts";
import { Outage, type Turn } from "../../agent/worker.ts";
import { loopIn } from "../../machine/loops.ts";
import { actorsOf, runToEnd } from "../../machine/phase.ts";
import { type SubagentEnd, subagentMachine } from "../../machine/subagent.ts";
import type { Model } from "../../model/model.ts";
import type { MessageKind } from "../../schema/events/conversation.ts";
import type { TurnEnd } from "../../schema/events/pursuit.ts";
import { spentBudget } from "../../schema/fold/budget.ts";
import { type Task, taskOf } from "../../schema/fold/tasks.ts";
import { finalReply, taskThread, threadOf } from "../../schema/fold/threads.ts";
import type { Journal } from "../../store/journal.ts";
import { specOf } from "../../tools/arguments.ts";
import { Postponed, type Toolbox } from "../../tools/pipeline.ts";
import type { Job } from "../../tools/task.ts";
import type { ToolContext, ToolResult } from "../../tools/tool.ts";
import { oneLine } from "../../util/format.ts";

const MAX_STEPS = 40;
const LAST_STEP =
  "You have no steps left. Call no more tools: reply now with what you found or did, and what remains.";

/** What a subagent takes from the run that starts it. */
export interface Parent {
  journal: Journal;
  model: Model;
  toolbox: Toolbox;
  instructions: string;
  /** Gives the reason that an answer will not do, if there is one. */
  objection?(thread: string, signal: AbortSignal): Promise<string | undefined>;
}

/** Does a job in a thread of its own. All that it knows is in the journal, so a second call goes on with the first. */
export async function runSubagent(parent: Parent, job: Job, context: ToolContext): Promise<ToolResult> {
  const { journal, model, toolbox, instructions } = parent;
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
    return await work(parent, agent, context.signal);
  } catch (error) {
    throw error instanceof Outage ? new Postponed(error) : error;
  }
}

async function work(parent: Parent, agent: Agent, signal: AbortSignal): Promise<ToolResult> {
  const { journal, objection } = parent;
  const turn: Turn = { signal, mustStop: () => mustStop(parent, agent) };
  const task = (): Task => taskOf(journal.state, agent.thread);
  const answer = (): string => finalReply(threadOf(journal.state, agent.thread))?.trim() ?? "";
  const actors = actorsOf({
    async act() {
      const end = await runLoop(agent, "task", turn);
      if (end === "replied") return answer() === "" ? "empty" : "replied";
      if (end === "budget") return "spent";
      if (end === "step-limit") return task().steps > MAX_STEPS ? "outOfSteps" : "lastStep";
      return end;
    },
    async hooks() {
      const text = task().steps < MAX_STEPS ? await objection?.(agent.thread, signal) : undefined;
      if (text === undefined) return "accepted";
      say(agent, text, "hook-objection");
      return "objected";
    },
    compact: () => compact(agent, turn).then(() => "compacted"),
    async askToAnswer() {
      say(agent, LAST_STEP, "last-step");
      return "asked";
    },
  });
  const end = await runToEnd<SubagentEnd>(subagentMachine.provide({ actors }));
  if (end === "answered") return { ok: true, text: answer() };
  const why = {
    empty: "its answer was empty",
    looping: `it was told: "${loopIn(task().actions)}"`,
    spent: "the run's budget ran out",
    outOfSteps: `it used its ${MAX_STEPS} steps`,
  };
  return unfinished(agent, why[end]);
}

function mustStop({ journal: { state } }: Parent, { thread }: Agent): TurnEnd | undefined {
  // Another subagent has met an outage, and this one would only meet it too.
  if (state.waiting) throw new Outage(state.waiting.reason);
  if (spentBudget(state)) return "budget";
  const { steps, actions, told } = taskOf(state, thread);
  if (loopIn(actions)) return "looping";
  const wasAsked = told.includes("last-step");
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

function say({ toolbox: { recorder }, thread }: Agent, text: string, kind?: MessageKind): void {
  recorder.record({ type: "message.added", thread, from: "untildone", text, kind });
}
