import type { Failure, Model, ModelFailure } from "../model/model.ts";
import { healthOf } from "../schema/fold/models.ts";
import type { RunState } from "../schema/fold/state.ts";
import { threadOf } from "../schema/fold/threads.ts";
import type { Agent } from "./agent.ts";
import { windowAfterOverflow } from "./context/size.ts";
import { nextModel } from "./fallback.ts";
import { Outage } from "./worker.ts";

const MAX_BACKOFF_SECONDS = 120;
/** A provider that keeps naming a time and then missing it is believed this many times. */
const TRUSTED_RESETS = 5;
const TRIES_FOR_A_NEW_SERVER = 3;

/**
 * Records a failed request, and acts on it. Returns if the next can be made now, after a compaction or with
 * another model; throws an `Outage` if the run must wait, and a plain error if it needs a person.
 */
export function recover(agent: Agent, model: Model, error: ModelFailure): void {
  const { thread } = agent;
  const { recorder } = agent.toolbox;
  const failure = judge(recorder.state, thread, error.failure);
  const { kind } = failure;
  const reason = error.message;
  // Another subagent's failure has changed the model meanwhile, and this one must not count against the new.
  if (recorder.state.model?.name !== model.name) {
    recorder.record({ type: "request.failed", thread, kind: "interrupted", reason, charged: false });
    return;
  }
  recorder.record({
    type: "request.failed",
    thread,
    kind,
    reason,
    ...consequences(recorder.state, thread, failure),
  });

  if (kind === "overflow" || kind === "stale-reasoning") return;
  if (model === agent.model) {
    const { answered, outage } = healthOf(recorder.state);
    if (kind === "fatal") throw error;
    if (!answered && (outage?.failures ?? 0) >= TRIES_FOR_A_NEW_SERVER) {
      throw new Error(`${reason} It has never answered this run: check that it is running, and its address.`);
    }
  } else if (kind === "fatal") {
    recorder.record({ type: "run.warned", message: `${reason} The run goes on without that model.` });
  }

  const now = Date.now();
  const next = nextModel(recorder.state, agent.model, now);
  if (next.model !== model && next.at <= now) return;
  recorder.record({ type: "run.waiting", reason, until: new Date(Math.max(next.at, now)).toISOString() });
  throw new Outage(reason);
}

/** Seconds to wait after this many failures in a row. The jitter keeps many runs from coming back at once. */
export function backoffSeconds(failures: number, asked: number | undefined): number {
  const jittered = (count: number): number =>
    Math.min(MAX_BACKOFF_SECONDS, 2 ** (count - 2)) * (0.5 + Math.random() / 2);
  if (asked === undefined) return jittered(failures);
  return failures > TRUSTED_RESETS ? Math.max(asked, jittered(failures - TRUSTED_RESETS)) : asked;
}

/** Dropping the reasoning cannot fix a request that holds none. */
function judge(state: RunState, thread: string, failure: Failure): Failure {
  if (failure.kind !== "stale-reasoning") return failure;
  const holdsAny = threadOf(state, thread).messages.some(
    (message) => message.role === "assistant" && message.reasoning,
  );
  return holdsAny ? failure : { kind: "fatal" };
}

function consequences(
  state: RunState,
  thread: string,
  failure: Failure,
): { charged: boolean; retry_at?: string; window?: number } {
  if (failure.kind === "overflow")
    return { charged: false, window: windowAfterOverflow(state, thread, failure.window) };
  if (failure.kind !== "outage" && failure.kind !== "unreachable") return { charged: false };
  const failures = (healthOf(state).outage?.failures ?? 0) + 1;
  const seconds = backoffSeconds(failures, failure.kind === "outage" ? failure.retrySeconds : undefined);
  return { charged: failure.billed === true, retry_at: new Date(Date.now() + seconds * 1000).toISOString() };
}
