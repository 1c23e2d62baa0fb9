import { setTimeout as sleep } from "node:timers/promises";
import type { Contender } from "./contenders.ts";
import { type Crowd, sum } from "./isolation.ts";
import type { Answer } from "./server.ts";
import { type Row, rowOf } from "./table.ts";
import { inNewPlace, inTurns, runUntil, type Sitting } from "./trial.ts";

/** About eight seconds into a wait, V8 collects its garbage once. That is no cost of waiting all night. */
const SETTLE_MS = 15_000;
const WATCH_MS = 8000;
const MOST_PERCENT = 0.5;

/** CPU time over wall time, after one command, so that each contender's helpers are there. */
export async function waiting({ us, peers, scale }: Sitting): Promise<Row[]> {
  const watch = async (measure: string, contenders: Contender[], answer: Answer): Promise<Row> => {
    const results = await inTurns(contenders, 1, (contender) => percentAfter(answer, contender, scale));
    const row = rowOf(measure, results, (percent) => percent);
    return { ...row, target: `under ${MOST_PERCENT}`, met: Number(row.figures[us.name]) < MOST_PERCENT };
  };
  return [
    await watch("CPU while a reply is awaited, %", [us, ...peers], "silence"),
    await watch("CPU while a rate limit is waited out, %", [us], { status: 429, retrySeconds: 3600 }),
  ];
}

function percentAfter(answer: Answer, contender: Contender, scale: number): Promise<number> {
  let requests = 0;
  return inNewPlace((place) =>
    runUntil<number>(contender, place, { sandbox: true }, (finish) => () => {
      if (++requests === 1) return { command: "true" };
      void percentOf(place.crowd, WATCH_MS * scale).then(finish);
      return answer;
    }),
  );
}

async function percentOf(crowd: Crowd, ms: number): Promise<number> {
  await sleep(SETTLE_MS);
  const before = crowd.cpuSeconds;
  await sleep(ms);
  const used = [...crowd.cpuSeconds].map(([thread, seconds]) => seconds - (before.get(thread) ?? 0));
  return (sum(used) / (ms / 1000)) * 100;
}
