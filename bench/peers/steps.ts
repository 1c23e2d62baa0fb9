import type { Contender, Task } from "./contenders.ts";
import { sum } from "./isolation.ts";
import { against, formatted, median, type Row, rowOf } from "./table.ts";
import { inNewPlace, inTurns, runUntil, type Sitting } from "./trial.ts";

const STEPS = 1000;
const LONG = 10;
const MOST_GROWTH = 1.15;
const STEPS_PER_LOOK = 10;
const KILOBYTE = "word ".repeat(200).trim();

interface Step {
  /** With the compaction that came before the next one, if any. */
  ms: number;
  /** Up to here. */
  peakMebibytes: number;
}

export async function steps({ us, peers, scale, repeats }: Sitting): Promise<Row[]> {
  const count = Math.ceil(STEPS * scale);
  const results = await inTurns([us, ...peers], repeats, (contender) =>
    walk(contender, count, { sandbox: false }),
  );
  const over = `over ${formatted(count)} steps`;
  return [
    against(rowOf(`ms a step ${over}, no sandbox`, results, meanMs), 0.8, "at most 0.8 × Pi", "Pi"),
    rowOf("the median step of those, ms", results, (taken) => median(taken.map(({ ms }) => ms))),
    against(rowOf(`peak memory ${over}, MiB`, results, peak), 1, "below both peers"),
  ];
}

export async function sandboxedSteps({ us, peers, scale }: Sitting): Promise<Row[]> {
  const count = Math.ceil(STEPS * scale);
  const contenders = [us, ...peers].filter(({ hasSandbox }) => hasSandbox);
  const results = await inTurns(contenders, 1, (contender) => walk(contender, count, { sandbox: true }));
  const row = rowOf(`ms a step over ${formatted(count)} steps, in the sandbox`, results, meanMs);
  return [against(row, 0.35, "at most 0.35 × Codex"), rowOf("peak memory in those, MiB", results, peak)];
}

/** The last tenth of one long run, against its first. */
export async function longRun({ us, scale }: Sitting): Promise<Row[]> {
  const count = Math.ceil(STEPS * scale);
  const taken = await walk(us, count * LONG, { sandbox: false });
  const flat = (what: string, of: (steps: Step[]) => number): Row => {
    const [early, late] = [of(taken.slice(0, count)), of(taken.slice(-count))];
    return {
      measure: `${what} at ${formatted(taken.length)} steps`,
      figures: { [us.name]: late },
      target: `at most 15% over the ${formatted(early)} at ${formatted(count)}`,
      ratio: late / early,
      met: late / early <= MOST_GROWTH,
    };
  };
  return [flat("ms a step", meanMs), flat("peak memory, MiB,", peak)];
}

/** Each step is an `echo` of 1 kB, whose output has to come back in the next request. */
function walk(contender: Contender, count: number, task: Task): Promise<Step[]> {
  const taken: Step[] = [];
  let [asked, ms, peakMebibytes] = [0, 0, 0];
  return inNewPlace((place) =>
    runUntil<Step[]>(contender, place, task, (finish) => ({ waitedMs, body, purpose }) => {
      if (asked > 0) ms += waitedMs;
      if (purpose === "compact") return { text: "I have been printing words." };
      if (asked % STEPS_PER_LOOK === 0 || asked === count)
        peakMebibytes = Math.max(peakMebibytes, place.crowd.peakMebibytes);
      // A summary may have taken the output's place.
      if (asked > 0 && ms === waitedMs && !body.includes(`step ${asked} ${KILOBYTE}`))
        throw new Error(`${contender.name} did not run step ${asked}: ${body.subarray(-3000)}`);
      if (asked > 0) taken.push({ ms, peakMebibytes });
      if (asked === count) return finish(taken);
      ms = 0;
      return { command: `echo "step" ${++asked} ${KILOBYTE}` };
    }),
  );
}

function meanMs(taken: Step[]): number {
  return sum(taken.map(({ ms }) => ms)) / taken.length;
}

function peak(taken: Step[]): number {
  return taken.at(-1)?.peakMebibytes ?? Number.NaN;
}
