import type { Model } from "../model/model.ts";
import { FALLBACK_MS, healthOf, type ModelHealth } from "../schema/fold/models.ts";
import type { RunState } from "../schema/fold/state.ts";
import type { Agent } from "./agent.ts";

/** An outage that has lasted this long, or is sure to, hands the work to the next model. */
const LONG_OUTAGE_MS = 60_000;

/** The model to ask next, and the time from which it may be asked. Undefined if all have been given up on. */
export function nextModel(
  state: RunState,
  main: Model,
  now: number,
): { model: Model; at: number } | undefined {
  const candidates = [state.progress.escalated ? main.escalation : undefined, main, main.fallback]
    .filter((model) => model !== undefined)
    .map((model) => ({ model, health: healthOf(state, model.name) }))
    .filter(({ health }) => !health.givenUp)
    .map(({ model, health }) => ({
      model,
      at: health.outage ? Date.parse(health.outage.retryAt) : now,
      suspended: isSuspended(health, now),
    }));
  if (candidates.length === 0) return undefined;
  return (
    candidates.find(({ suspended }) => !suspended) ??
    candidates.reduce((best, one) => (one.at < best.at ? one : best))
  );
}

/** Puts the model to ask next on the record, with its window as far as we know it. */
export function takeModel({ model: main, toolbox: { recorder } }: Agent): Model {
  const { state } = recorder;
  const model = nextModel(state, main, Date.now())?.model ?? main;
  const { name, priceNote } = model;
  const window = Math.min(model.window.tokens, healthOf(state, name).window ?? Number.POSITIVE_INFINITY);
  const before = state.model;
  const isNews = priceNote !== undefined && !state.priceNotes.includes(priceNote);
  if (isNews || before?.name !== name || before.window !== window) {
    recorder.record({
      type: "model.chosen",
      name,
      window,
      replaces: before?.name === name ? undefined : before?.name,
      price_note: priceNote,
    });
  }
  if (isNews) recorder.record({ type: "run.warned", message: priceNote });
  return model;
}

export function isLongOutage({ outage }: ModelHealth): boolean {
  return outage !== undefined && Date.parse(outage.retryAt) - Date.parse(outage.since) >= LONG_OUTAGE_MS;
}

function isSuspended(health: ModelHealth, now: number): boolean {
  if (!health.outage || !isLongOutage(health)) return false;
  return now < Math.max(Date.parse(health.outage.retryAt), Date.parse(health.outage.latest) + FALLBACK_MS);
}
