import { UsageError } from "../util/errors.ts";
import type { Model } from "./model.ts";
import { howToPrice } from "./price.ts";

export const DEFAULT_COST = 20;

/**
 * The limit in dollars that a process works under: the one asked for, or the run's own so far, or the
 * default where the price is known. A limit that somebody chose is refused unless it can be kept.
 */
export function costLimit(model: Model, asked: number | undefined, stored?: number): number | undefined {
  const chosen = asked ?? (stored === DEFAULT_COST ? undefined : stored);
  if (chosen === undefined) return stored ?? (model.price ? DEFAULT_COST : undefined);
  const unpriced = [model, model.fallback, model.escalation].find((one) => one && !one.price);
  if (!unpriced) return chosen;
  throw new UsageError(
    `A cost limit needs a price, and that of ${unpriced.name} is not known. Drop the cost limit and use --max-tokens. Or, to keep it, ${howToPrice(unpriced.name)}`,
  );
}
