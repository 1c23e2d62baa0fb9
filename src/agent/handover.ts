import { MAIN_THREAD } from "../schema/events/conversation.ts";
import { isOutside } from "../schema/fold/agent.ts";
import { threadOf } from "../schema/fold/threads.ts";
import { settleOpenCalls } from "../tools/interrupted.ts";
import type { Workbench } from "../tools/tool.ts";
import { essentials } from "./briefs.ts";
import { paragraphs } from "./template.ts";
import { NeedsPerson, Outage, type Worker } from "./worker.ts";

type Role = "main" | "fallback";

const NEVER = new Date(8.64e15).toISOString();
const TAKING_OVER = "Another agent has worked on this meanwhile, so read a file again before you edit it.";

/** Two workers as one. The fallback has the work while the main one cannot, and hands it back as a round begins. */
export function withFallback(workers: Record<Role, Worker>, workbench: Workbench): Worker {
  const { recorder } = workbench;
  const active = (): Role => recorder.state.handover?.to ?? "main";
  const otherIsFreeAt = (): number => Date.parse(recorder.state.handover?.until ?? recorder.state.time);

  function handOver(until: string): void {
    settleOpenCalls(workbench);
    recorder.record({ type: "worker.changed", to: active() === "main" ? "fallback" : "main", until });
    if (isOutside(recorder.state)) return;
    // An agent's new session is told all this. Our own loop needs it in its thread.
    const kept = threadOf(recorder.state).messages.at(-1)?.role === "user" ? 1 : 0;
    recorder.record({
      type: "context.replaced",
      thread: MAIN_THREAD,
      opening: paragraphs(essentials(recorder.state), TAKING_OVER),
      kept,
    });
  }

  /** Gives the work to whichever can go on first. Throws if the run must wait for that one, or cannot go on. */
  function getPast(error: unknown): void {
    const freeAt = otherIsFreeAt();
    const until = recorder.state.waiting?.until;
    if (error instanceof NeedsPerson && active() === "fallback") {
      recorder.record({
        type: "run.warned",
        message: `${error.message} The run goes on without that agent.`,
      });
      handOver(NEVER);
    } else if (error instanceof Outage && error.isLong && until && freeAt < Date.parse(until))
      handOver(until);
    else throw error;

    if (freeAt > Date.now()) {
      recorder.record({
        type: "run.waiting",
        reason: "Neither worker can go on yet.",
        until: new Date(freeAt).toISOString(),
      });
      throw new Outage(error.message);
    }
    if (until) recorder.record({ type: "wait.finished" });
  }

  async function work<Result>(job: (worker: Worker) => Promise<Result>): Promise<Result> {
    for (;;) {
      try {
        return await job(workers[active()]);
      } catch (error) {
        getPast(error);
      }
    }
  }

  function startTurn<Result>(job: (worker: Worker) => Promise<Result>): Promise<Result> {
    const { turnSteps, time } = recorder.state;
    if (active() === "fallback" && turnSteps === 0 && otherIsFreeAt() <= Date.now()) handOver(time);
    return work(job);
  }

  return {
    plan: (turn) => startTurn((worker) => worker.plan(turn)),
    act: (turn) => startTurn((worker) => worker.act(turn)),
    compact: (turn) => work((worker) => worker.compact(turn)),
  };
}
