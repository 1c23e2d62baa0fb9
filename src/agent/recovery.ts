import type { Failure, Model, ModelFailure, Suspicion } from "../model/model.ts";
import type { EventOf } from "../schema/events/event.ts";
import type { Retry } from "../schema/events/retry.ts";
import { healthOf } from "../schema/fold/models.ts";
import type { RunState } from "../schema/fold/state.ts";
import { threadOf } from "../schema/fold/threads.ts";
import type { Agent, Purpose } from "./agent.ts";
import { windowAfterOverflow } from "./context/size.ts";
import { isLongOutage, nextModel } from "./fallback.ts";
import { AS_IT_IS, mayBeTooLarge, nextRetry, SMALLER } from "./retry.ts";
import { Outage } from "./worker.ts";

const MAX_BACKOFF_SECONDS = 120;
/** A provider that keeps naming a time and then missing it is believed this many times. */
const TRUSTED_RESETS = 5;
const TRIES_FOR_A_NEW_SERVER = 3;
/** After so many failures, an outage that the request may be causing gets a round of changed requests. */
const FAILURES_BETWEEN_ROUNDS = 4;
/** The waits before a refusal is believed. A bad key or an empty account must still fail within a minute. */
const WAIT_SECONDS = { fatal: [1, 3, 9, 27], refused: [20] };
const LONGEST_QUOTA_SECONDS = 55;

type Decision = Pick<EventOf<"request.failed">, "retry" | "retry_at" | "window" | "gave_up">;
type FailureOf<Kind extends Failure["kind"]> = Extract<Failure, { kind: Kind }>;

interface Failed {
  state: RunState;
  thread: string;
  model: Model;
  purpose: Purpose;
}

/**
 * Records a failed request, and acts on it. Returns if the next can be made now: changed, after a compaction or
 * with another model. Throws an `Outage` if the run must wait, and a plain error if it needs a person.
 */
export function recover(agent: Agent, model: Model, purpose: Purpose, error: ModelFailure): void {
  const { thread } = agent;
  const { recorder } = agent.toolbox;
  const failure = reclassify(recorder.state, thread, error.failure);
  const reason = error.message;
  // Another subagent's failure has changed the model meanwhile, and this one must not count against the new.
  if (recorder.state.model?.name !== model.name) {
    recorder.record({ type: "request.failed", thread, kind: "interrupted", reason, charged: false });
    return;
  }
  const decision = decide({ state: recorder.state, thread, model, purpose }, failure);
  const charged = "billed" in failure && failure.billed === true;
  recorder.record({ type: "request.failed", thread, kind: failure.kind, reason, charged, ...decision });
  if (!decision.retry_at && !decision.gave_up) return;

  const { answered, accepted, outage } = healthOf(recorder.state);
  if (model === agent.model && !answered && (outage?.failures ?? 0) >= TRIES_FOR_A_NEW_SERVER)
    throw new Error(`${reason} It has never answered this run: check that it is running, and its address.`);
  const now = Date.now();
  const next = nextModel(recorder.state, agent.model, now);
  // A mistake in the set-up is best heard of at once, and not hidden behind the fallback.
  if (!next || (decision.gave_up && model === agent.model && accepted === 0)) throw error;
  if (decision.gave_up)
    recorder.record({ type: "run.warned", message: `${reason} The run goes on without that model.` });
  if (next.model !== model && next.at <= now) return;
  recorder.record({ type: "run.waiting", reason, until: new Date(Math.max(next.at, now)).toISOString() });
  throw new Outage(reason, isLongOutage(healthOf(recorder.state, next.model.name)));
}

/** Seconds to wait after this many failures in a row. The jitter keeps many runs from coming back at once. */
export function backoffSeconds(failures: number, asked: number | undefined): number {
  const jittered = (count: number): number =>
    Math.min(MAX_BACKOFF_SECONDS, 2 ** (count - 2)) * (0.5 + Math.random() / 2);
  if (asked === undefined) return jittered(failures);
  return failures > TRUSTED_RESETS ? Math.max(asked, jittered(failures - TRUSTED_RESETS)) : asked;
}

/** Dropping the reasoning cannot fix a request that holds none. */
function reclassify(state: RunState, thread: string, failure: Failure): Failure {
  if (failure.kind !== "stale-reasoning") return failure;
  const holdsAny = threadOf(state, thread).messages.some(
    (message) => message.role === "assistant" && message.reasoning,
  );
  return holdsAny ? failure : { kind: "refused", suspect: { named: [] } };
}

function decide(failed: Failed, failure: Failure): Decision {
  const { state, thread, model, purpose } = failed;
  const { accepted, refusals } = healthOf(state);
  switch (failure.kind) {
    case "overflow":
      return { window: windowAfterOverflow(state, thread, failure.window) };
    case "stale-reasoning":
      return {};
    case "unreachable":
    case "outage":
      return afterOutage(failed, failure);
    case "refused": {
      // A compaction can do without the model's summary.
      if (purpose === "compact") return {};
      const retry = nextRetry(state, thread, model, failure.suspect, [AS_IT_IS]);
      const seconds = accepted > 0 ? WAIT_SECONDS.refused[refusals[thread]?.waits ?? 0] : undefined;
      return retry ? { retry } : waitOrGiveUp(seconds);
    }
    case "fatal": {
      const seconds = secondsBeforeBelieving(failed, failure);
      // A set-up that has worked may not be the cause, whatever the error says.
      const retry = seconds === undefined && accepted > 0 && changedRequest(failed, failure.suspect);
      return retry ? { retry } : waitOrGiveUp(seconds);
    }
  }
}

function afterOutage(
  failed: Failed,
  { suspect, retrySeconds, limitsTokens }: Omit<FailureOf<"outage">, "kind">,
): Decision {
  const { state, thread, purpose } = failed;
  const { outage, refusals } = healthOf(state);
  const failures = (outage?.failures ?? 0) + 1;
  const isDue = failures % FAILURES_BETWEEN_ROUNDS === 0;
  const isInRound = (refusals[thread]?.retries.length ?? 0) > 0;
  // The round counts as one failure, and then the usual request is made again.
  const retry = (isDue || isInRound) && changedRequest(failed, suspect);
  if (retry) return { retry };

  const wait = waitOrGiveUp(backoffSeconds(failures, retrySeconds));
  // No wait lets through a request that is larger than a whole minute's allowance.
  const shrinks = isDue && limitsTokens && purpose !== "compact" && mayBeTooLarge(state, thread);
  return shrinks ? { ...wait, retry: SMALLER } : wait;
}

function changedRequest(
  { state, thread, model, purpose }: Failed,
  suspect: Suspicion | undefined,
): Retry | undefined {
  return suspect && purpose !== "compact" ? nextRetry(state, thread, model, suspect, []) : undefined;
}

/** The next wait before an error that needs a person is believed. Undefined when there has been waiting enough. */
function secondsBeforeBelieving(
  { state, thread }: Failed,
  { isQuota, retrySeconds: asked = 0 }: FailureOf<"fatal">,
): number | undefined {
  const { accepted, outage, refusals } = healthOf(state);
  const waits = refusals[thread]?.waits ?? 0;
  const usual = accepted > 0 || isQuota ? WAIT_SECONDS.fatal[waits] : undefined;
  if (usual === undefined || asked <= usual || asked > LONGEST_QUOTA_SECONDS) return usual;
  // The time that it names is waited for, for as long as the whole stays within the minute.
  const waited = outage ? (Date.now() - Date.parse(outage.since)) / 1000 : 0;
  return waits === 0 || waited + asked <= LONGEST_QUOTA_SECONDS ? asked : undefined;
}

function waitOrGiveUp(seconds: number | undefined): Decision {
  return seconds === undefined
    ? { gave_up: true }
    : { retry_at: new Date(Date.now() + seconds * 1000).toISOString() };
}
