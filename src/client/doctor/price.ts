import type { Model } from "../../model/model.ts";
import { howToPrice } from "../../model/price.ts";
import type { Usage } from "../../schema/events/conversation.ts";
import { formatDollars } from "../../util/format.ts";
import type { Finding } from "./probe.ts";

/** Small enough to stay below the dearer tiers for long prompts. */
const SAMPLE = 1000;
const NOTHING: Usage = { input: 0, cached: 0, cache_write: 0, output: 0, reasoning: 0, estimated: false };

export function priceFinding(model: Model): Finding {
  const { price } = model;
  if (!price) {
    return {
      name: "price",
      status: "warning",
      detail: `Not known, so no cost limit applies. To have one, ${howToPrice(model.name)}`,
    };
  }
  if (model.priceNote) return { name: "price", status: "warning", detail: model.priceNote };
  if (price.source === "provider") return { name: "price", status: "ok", detail: "as each reply says" };
  const rate = (usage: Partial<Usage>): string =>
    formatDollars(((price.of({ ...NOTHING, ...usage }) ?? 0) * 1e6) / SAMPLE);
  const rates = `${rate({ input: SAMPLE })} in, ${rate({ input: SAMPLE, cached: SAMPLE })} cached, ${rate({ output: SAMPLE })} out`;
  return { name: "price", status: "ok", detail: `${rates} for a million tokens, from the ${price.source}` };
}
