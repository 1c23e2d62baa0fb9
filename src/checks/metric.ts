import { stripVTControlCharacters } from "node:util";
import type { Metric } from "../schema/goal/goal.ts";
import type { Observation } from "./run-check.ts";

const FIRST_SAMPLES = 3;
const NOISY_SAMPLES = 5;
const NUMBER = /(?<![\w.])-?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?(?:e[+-]?\d+)?/gi;

export interface Sampled {
  /** The run that gave the median, or the first that gave no number. */
  observation: Observation;
  value: number | undefined;
  noisy: boolean | undefined;
}

/** Measures once if the metric is known to be steady, and otherwise takes the median of several runs. */
export async function sampleMetric(
  run: () => Promise<Observation>,
  wasNoisy: boolean | undefined,
): Promise<Sampled> {
  const samples: { observation: Observation; value: number }[] = [];
  const isNoisy = (): boolean =>
    wasNoisy === true || samples.some(({ value }) => value !== samples[0]?.value);
  while (samples.length < (isNoisy() ? NOISY_SAMPLES : wasNoisy === false ? 1 : FIRST_SAMPLES)) {
    const observation = await run();
    const value =
      observation.exitCode === 0
        ? (lastNumber(observation.stdout) ?? lastNumber(observation.output))
        : undefined;
    if (value === undefined) return { observation, value, noisy: wasNoisy };
    samples.push({ observation, value });
  }
  const noisy = isNoisy();
  const [median] = samples.sort((a, b) => a.value - b.value).slice(samples.length >> 1);
  if (!median) throw new Error("A metric was not sampled.");
  return { ...median, noisy };
}

export function lastNumber(output: string): number | undefined {
  const last = stripVTControlCharacters(output).match(NUMBER)?.at(-1);
  const value = Number(last?.replaceAll(",", ""));
  return Number.isFinite(value) ? value : undefined;
}

/** Zero when the target is met. A share of the target, so that metrics in different units can be added. */
export function gapTo({ at_most, at_least }: Metric, value: number): number {
  const target = at_most ?? at_least ?? 0;
  return Math.max(0, at_most === undefined ? target - value : value - target) / (Math.abs(target) || 1);
}

export function targetText({ at_most, at_least }: Metric): string {
  return at_most === undefined ? `at least ${at_least}` : `at most ${at_most}`;
}
