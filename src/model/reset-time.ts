import type { IncomingHttpHeaders } from "node:http";

const LONGEST_SECONDS = 31 * 86_400;
const UNIT_SECONDS: Record<string, number> = { ms: 0.001, s: 1, m: 60, h: 3600, d: 86_400 };
const SPAN = /(\d+(?:\.\d+)?) ?(ms|[smhd])[a-z]*/gi;

/** How long a provider asks us to wait, wherever it says so. The most exact sources come first. */
export function secondsToReset({
  headers,
  text,
}: {
  headers: IncomingHttpHeaders;
  text: string;
}): number | undefined {
  const header = (name: string): string | undefined => headers[name]?.toString();
  const inText = (pattern: RegExp): string | undefined => pattern.exec(text)?.[1];
  const spent = ["requests", "tokens"].filter((what) => header(`x-ratelimit-remaining-${what}`) === "0");
  const seconds = [
    Number.parseFloat(header("retry-after-ms") ?? "") / 1000,
    secondsIn(header("retry-after")),
    secondsIn(
      inText(
        /(?:retryDelay|Retry-After|resets_in_seconds|resets_at|X-RateLimit-Reset)\\?":\s*\\?"?([\w.:+-]+)/i,
      ),
    ),
    secondsIn(inText(/(?:try again|retry|resets?) (?:in|after) ((?:[\d.]+ ?[a-z]+,? ?(?:and )?){1,4})/i)),
    secondsIn(inText(/regain access on ([\d-]+ at [\d:]+ UTC)/)?.replace(" at", "")),
    ...spent.map((what) => secondsIn(header(`x-ratelimit-reset-${what}`))),
  ].find(Number.isFinite);
  return seconds === undefined ? undefined : Math.min(Math.max(seconds, 0), LONGEST_SECONDS);
}

/** From now: a count of seconds, a time since 1970 in seconds or milliseconds, a date, or a span like `6m30s`. */
function secondsIn(value: string | undefined): number {
  if (!value) return Number.NaN;
  const now = Date.now() / 1000;
  if (/^[\d.]+$/.test(value)) {
    const number = Number(value);
    return number > 1e12 ? number / 1000 - now : number > 1e9 ? number - now : number;
  }
  if (/\d:\d\d/.test(value)) return Date.parse(value) / 1000 - now;
  const parts = [...value.matchAll(SPAN)];
  if (parts.length === 0) return Number.NaN;
  return parts.reduce(
    (sum, [, amount, unit = ""]) => sum + Number(amount) * (UNIT_SECONDS[unit.toLowerCase()] ?? 0),
    0,
  );
}
