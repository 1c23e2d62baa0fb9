import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Count, Dollars, Duration } from "../../src/util/quantities.ts";

const KINDS = [
  {
    kind: "a time",
    schema: Duration,
    read: {
      "8h": 28_800,
      "8 hours": 28_800,
      " 8\u00a0Hours ": 28_800,
      "1h30m": 5400,
      "1 hour and 30 mins": 5400,
      "1.5h": 5400,
      "500ms": 0.5,
    },
    refused: [8, "8", "1h30", "0s", "-1h", "1,5h", "1.2.3h", "8:00", "8 months", "", null],
  },
  {
    kind: "a count",
    schema: Count,
    read: { 2000: 2000, "2,000": 2000, "2 000": 2000, "50k": 50_000, "1.5M": 1.5e6, "5 million tokens": 5e6 },
    refused: ["2.000", 2.5, "2,00", "1,5M", 0, -1, "5x", "5constructor", "k", true],
  },
  {
    kind: "an amount",
    schema: Dollars,
    read: { 20: 20, $20: 20, "$ 2.50": 2.5, "20 USD": 20, US$20: 20, "20$": 20, "$1,000": 1000, ".5": 0.5 },
    refused: ["€20", "2,50", "0,500", "$0", "-$5", "twenty", "$", Number.POSITIVE_INFINITY],
  },
];

describe.each(KINDS)("$kind", ({ schema, read, refused }) => {
  test.each(Object.entries(read))("is read from %j", (text, amount) => {
    expect(schema.parse(text)).toBe(amount);
  });

  test.each(refused)("is not guessed from %j", (value) => {
    expect(schema.safeParse(value).error?.issues[0].message).toMatch(/^expected .* such as/);
  });

  test("is above zero and finite, or else refused, whatever is typed", () => {
    const typed = fc.string({ unit: fc.constantFrom(..."0019.,_ -$hmske") });
    const isSane = (text) => {
      const { success, data } = schema.safeParse(text);
      return !success || (data > 0 && Number.isFinite(data));
    };
    fc.assert(fc.property(typed, isSane), { seed: 1, numRuns: 2000 });
  });

  test("of a million digits is refused in a short message", () => {
    expect(schema.safeParse("1".repeat(1e6)).error.issues[0].message.length).toBeLessThan(200);
  });
});
