import * as z from "zod";
import { oneLine } from "./format.ts";

// Longer text is no quantity, and would keep the patterns below busy for minutes.
const MAX_LENGTH = 60;

const SECONDS_IN: [unit: RegExp, seconds: number][] = [
  [/^(ms|milliseconds?)$/, 0.001],
  [/^(s|secs?|seconds?)$/, 1],
  [/^(m|mins?|minutes?)$/, 60],
  [/^(h|hrs?|hours?)$/, 3600],
  [/^(d|days?)$/, 86_400],
];

const MULTIPLIERS: Record<string, number> = {
  "": 1,
  k: 1e3,
  thousand: 1e3,
  m: 1e6,
  million: 1e6,
  b: 1e9,
  billion: 1e9,
};

/** Seconds, from `8h`, `8 hours` or `1h30m`. A bare number is refused: 8 could be seconds or hours. */
export const Duration = quantity("a time with its unit, such as 8h, 90m or 30s", (text) => {
  const part = /(\d*\.?\d+)\s*([a-z]+)[\s,]*(?:and\s+)?/g;
  if (text.replace(part, "") !== "") return Number.NaN;
  return [...text.matchAll(part)].reduce((sum, [, amount, unit = ""]) => {
    const seconds = SECONDS_IN.find(([pattern]) => pattern.test(unit))?.[1] ?? Number.NaN;
    return sum + Number(amount) * seconds;
  }, 0);
});

/** A whole number, from `2000`, `2,000`, `50k` or `5 million`. */
export const Count = quantity("a whole number, such as 2000, 50k or 5M", (text) => {
  const [, digits = "", suffix = ""] =
    /^([\d.,_ ]+?)\s*([a-z]*?)(?:\s*(?:tokens|steps|rounds))?$/.exec(text) ?? [];
  // 2.000 is two thousand in much of Europe, and two elsewhere.
  if (suffix === "" && digits.includes(".")) return Number.NaN;
  return Math.round(plainNumber(digits) * (MULTIPLIERS[suffix] ?? Number.NaN));
});

/** US dollars, from `20`, `$20` or `20 USD`. */
export const Dollars = quantity("US dollars, such as 20 or $2.50", (text) =>
  plainNumber(text.replace(/^(us)?\$|^usd|(\$|usd|dollars?)$/g, "").trim()),
);

function quantity(expected: string, parse: (text: string) => number) {
  return z.union([z.string(), z.number()], { error: `expected ${expected}` }).transform((value, context) => {
    const text = oneLine(String(value), MAX_LENGTH);
    const amount = parse(text.toLowerCase());
    if (amount > 0 && Number.isFinite(amount)) return amount;
    context.addIssue(`expected ${expected}${amount === 0 ? ", above zero" : ""}, not "${text}"`);
    return z.NEVER;
  });
}

function plainNumber(text: string): number {
  const wellGrouped = /^(\d+|[1-9]\d{0,2}([,_ ]\d{3})+)?(\.\d+)?$/.test(text);
  return wellGrouped && text !== "" ? Number(text.replace(/[,_ ]/g, "")) : Number.NaN;
}

/** For `setTimeout`, which fires at once if it is given more than about 24 days. */
export function timerMs(seconds: number): number {
  return Math.min(seconds * 1000, 2 ** 31 - 1);
}
