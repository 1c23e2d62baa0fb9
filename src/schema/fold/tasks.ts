import type { MessageKind } from "../events/conversation.ts";
import type { RunEvent } from "../events/event.ts";
import { type ActionsState, foldActions, NO_ACTIONS } from "./actions.ts";
import type { LifecycleState } from "./lifecycle.ts";
import type { PursuitState } from "./pursuit.ts";
import { type ThreadsState, taskThread } from "./threads.ts";

export interface Task extends ActionsState {
  steps: number;
  /** What we have told it, of the things that the rules ask about. */
  told: MessageKind[];
}

export interface TasksState {
  /** By thread: the subagents that have yet to answer. */
  tasks: Record<string, Task>;
}

export const NO_TASKS: TasksState = { tasks: {} };

export function taskOf({ tasks }: TasksState, thread: string): Task {
  return tasks[thread] ?? { ...NO_ACTIONS, steps: 0, told: [] };
}

export function foldTasks(
  state: TasksState & ThreadsState & PursuitState & LifecycleState,
  event: RunEvent,
): Partial<TasksState> | undefined {
  if (event.type === "tool.finished" && taskThread(event.output) in state.tasks) {
    const { [taskThread(event.output)]: _, ...tasks } = state.tasks;
    return { tasks };
  }
  if (!("thread" in event) || !event.thread?.startsWith(taskThread(""))) return undefined;
  const before = taskOf(state, event.thread);
  const after = {
    ...before,
    ...foldActions({ ...state, ...before }, event, event.thread),
    steps: before.steps + (event.type === "reply.received" ? 1 : 0),
    told: event.type === "message.added" && event.kind ? [...before.told, event.kind] : before.told,
  };
  return { tasks: { ...state.tasks, [event.thread]: after } };
}
