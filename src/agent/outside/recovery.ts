import { MAIN_THREAD } from "../../schema/events/conversation.ts";
import { healthOf } from "../../schema/fold/models.ts";
import type { Recorder } from "../../schema/fold/state.ts";
import { oneLine } from "../../util/format.ts";
import { isLongOutage } from "../fallback.ts";
import { backoffSeconds } from "../recovery.ts";
import { NeedsPerson, Outage } from "../worker.ts";
import { type Diagnosis, diagnoseAgent } from "./diagnose.ts";
import type { AgentFailure, AgentProgram } from "./program.ts";

const TRIES = 3;
/** A limit that names no end may last hours, and each try leaves the prompt in the agent's session. */
const LONGEST_GUESS_SECONDS = 15 * 60;

/**
 * Records a failure of the agent, and acts on it. Returns if a new session should be tried now; throws an
 * `Outage` if the run must wait, and `NeedsPerson` if waiting would not help.
 */
export function recover(
  recorder: Recorder,
  program: AgentProgram,
  failure: AgentFailure,
  thread = MAIN_THREAD,
): void {
  const diagnosis = diagnoseAgent(failure);
  const reason = reasonOf(program, failure);
  const failed = { type: "request.failed", thread, reason, charged: false } as const;
  const { answered, outage } = healthOf(recorder.state);
  const failures = (outage?.failures ?? 0) + 1;
  const kind = diagnosis.kind === "limit" || diagnosis.kind === "outage" ? "outage" : "unreachable";
  // A provider that has never answered this run is more likely set up wrongly than down.
  const willPass = kind === "outage" || (diagnosis.kind === "unreachable" && answered);
  const isHopeless = !willPass && failures >= TRIES;

  if (
    thread === MAIN_THREAD &&
    recorder.state.session &&
    (diagnosis.kind === "session" || (isHopeless && diagnosis.kind === "unknown"))
  ) {
    recorder.record({ type: "run.warned", message: `${reason} It goes on in a new session.` });
    return;
  }
  const fix = fixFor(program, diagnosis);
  if (fix || isHopeless) {
    recorder.record({ ...failed, kind: "fatal" });
    throw new NeedsPerson(`${reason} ${fix ?? `It has failed ${failures} times in a row.`}`);
  }
  const until = new Date(Date.now() + 1000 * secondsToWait(diagnosis, failures)).toISOString();
  recorder.record({ ...failed, kind, retry_at: until });
  recorder.record({ type: "run.waiting", reason, until });
  throw new Outage(reason, diagnosis.kind === "limit" || isLongOutage(healthOf(recorder.state)));
}

export function reasonOf({ name }: AgentProgram, { message }: AgentFailure): string {
  return `${name} failed: ${oneLine(message, 600).replace(/[^.!?…]$/, "$&.")}`;
}

/** What a person must do, where no waiting will fix it. */
export function fixFor({ advice }: AgentProgram, { kind }: Diagnosis): string | undefined {
  switch (kind) {
    case "not-installed":
      return advice ? `Install it: ${advice.install}` : "Check the command given to --agent.";
    case "signed-out":
      return advice
        ? `Sign in with: ${advice.signIn}`
        : "Sign in to it. If you are, let it reach its login with --sandbox-write FOLDER or --pass-env NAME.";
    case "no-credit":
      return "Add credit to its account, or resume with another --agent or a --model.";
    default:
      return undefined;
  }
}

function secondsToWait(diagnosis: Diagnosis, failures: number): number {
  if (diagnosis.kind !== "limit") return backoffSeconds(failures, undefined);
  if (diagnosis.seconds !== undefined) return backoffSeconds(failures, diagnosis.seconds);
  return Math.min(LONGEST_GUESS_SECONDS, 2 ** failures);
}
