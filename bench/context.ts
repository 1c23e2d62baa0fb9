// What a long run sends: npx tsx bench/context.ts (after npm run build). It fails if a target is missed.
import { measureContext } from "./context/measure.ts";

const { steps, refused, withoutObjective, withoutNewest, summaries, ours, keepingNewest, keepingNothing } =
  await measureContext({ steps: 1000, window: 128_000 });

const percent = (share: number): string => `${(share * 100).toFixed(1)}%`;
const row = (meter) => ({
  "input tokens": meter.tokens,
  "largest prompt, kB": Math.round(meter.largest / 1000),
  "repeats the previous prefix": percent(meter.repeatedShare),
  "ours, as a share": percent(ours.tokens / meter.tokens),
});
console.log(`${steps} steps, ${summaries} summaries`);
console.table({
  untildone: row(ours),
  "summarise when full, keep ten results": row(keepingNewest),
  "summarise when full, keep nothing": row(keepingNothing),
});

const targets = {
  "no request is refused": refused === 0,
  "every request holds the objective": withoutObjective === 0,
  "every step holds the newest ten results whole": withoutNewest === 0,
  "at least 95% of bytes repeat the previous prefix": ours.repeatedShare >= 0.95,
  "input is at most half of summarising when full": ours.tokens <= keepingNewest.tokens / 2,
};
for (const [target, met] of Object.entries(targets)) console.log(`${met ? "met   " : "MISSED"} ${target}`);
process.exitCode = Object.values(targets).every(Boolean) ? 0 : 1;
