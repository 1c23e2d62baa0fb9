import { secondsToReset } from "../../model/reset-time.ts";
import type { AgentFailure } from "./program.ts";

/** What a failure of an agent calls for. */
export type Diagnosis =
  /** Its session is gone or too long, and a new one may work. */
  | { kind: "session" }
  /** A usage limit. `seconds` is until it lifts, if the agent said. */
  | { kind: "limit"; seconds: number | undefined }
  | { kind: "outage" | "unreachable" | "not-installed" | "signed-out" | "no-credit" | "unknown" };

// Agents pass on their provider's errors as prose, so only the words can tell.
const SESSION =
  /no (rollout|session|conversation) found|prompt is too long|context (window|length)|context_length_exceeded/i;
const NO_CREDIT =
  /insufficient_quota|exceeded your current quota|quota exceeded\. check|credit balance is too low/i;
const LIMIT =
  /usage.limit|rate.?limit|hit your [\w ]*limit|limit reached|too many requests|quota|resource.exhausted/i;
const SIGNED_OUT =
  /unauthorized|authenticat|not (logged|signed) in|\/login|(log|sign) in again|api.key|no models available/i;
const OUTAGE = /overloaded|high demand|at capacity|server.error|unavailable/i;
const UNREACHABLE =
  /disconnected|connection|unable to connect|network|timed out|fetch failed|error sending request|\bE(CONN\w+|NOTFOUND|AI_AGAIN|TIMEDOUT)\b|was silent/i;
/** Not a line number, a port or a count. */
const STATUS = /(?:^|status:? |error:? |HTTP |: |\()([45]\d\d)(?=[ :)]|$)/i;
const CLOCK_TIME =
  /(?:try again|resets?)(?: at| on)? (?:([a-z]{3,9} \d\d?)(?:st|nd|rd|th)?,? (?:(\d{4}),? )?(?:at )?)?(\d\d?)(?::(\d\d))?\s?([ap])m/i;
const DAY_MS = 86_400_000;
/** A time that passed only this long ago is one that the provider has missed, and not tomorrow's. */
const JUST_PASSED_MS = 30 * 60_000;

export function diagnoseAgent({ message, known }: AgentFailure, now = new Date()): Diagnosis {
  const status = Number(STATUS.exec(message)?.[1]);
  if (known.resetsAt) return { kind: "limit", seconds: Math.max(0, known.resetsAt - now.getTime()) / 1000 };
  if (known.exitCode === 126 || known.exitCode === 127) return { kind: "not-installed" };
  if (known.isSessionLost || SESSION.test(message)) return { kind: "session" };
  if (status === 402 || NO_CREDIT.test(message)) return { kind: "no-credit" };
  if (status === 429 || LIMIT.test(message)) {
    const text = message.replace(/ in ~/, " in ").replace(/limit reached\|(?=\d)/, 'resets_at":');
    return {
      kind: "limit",
      seconds: secondsToClockTime(message, now) ?? secondsToReset({ headers: {}, text }),
    };
  }
  if (status >= 500 || status === 408) return { kind: "outage" };
  if (status === 401 || status === 403) return { kind: "signed-out" };
  if (OUTAGE.test(message)) return { kind: "outage" };
  if (UNREACHABLE.test(message)) return { kind: "unreachable" };
  return { kind: SIGNED_OUT.test(message) ? "signed-out" : "unknown" };
}

/** "try again at 3:15 PM", "resets Dec 26, 3pm": in this machine's zone, and with the seconds cut off. */
function secondsToClockTime(text: string, now: Date): number | undefined {
  const [found, day, year, hour, minute = "0", half] = CLOCK_TIME.exec(text) ?? [];
  if (!found) return undefined;
  const time = day ? new Date(`${day} ${year ?? now.getFullYear()}`) : new Date(now);
  time.setHours((Number(hour) % 12) + (half?.toLowerCase() === "p" ? 12 : 0), Number(minute) + 1, 0, 0);
  const ago = now.getTime() - time.getTime();
  if (!day && ago > JUST_PASSED_MS) time.setDate(time.getDate() + 1);
  if (day && !year && ago > DAY_MS) time.setFullYear(time.getFullYear() + 1);
  return time > now ? (time.getTime() - now.getTime()) / 1000 : undefined;
}
