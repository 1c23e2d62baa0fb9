import { join } from "node:path";
import type { PriceCalculation, Provider } from "@pydantic/genai-prices";
import type { Usage } from "../schema/events/conversation.ts";
import type { PriceSpec } from "../schema/settings/model.ts";
import { configFolder } from "../util/folders.ts";
import { formatDollars } from "../util/format.ts";
import type { Endpoint } from "./endpoint.ts";
import { isLoopback } from "./http/proxy.ts";
import type { Price } from "./model.ts";
import { PRESETS } from "./presets.ts";

type PriceList = typeof import("@pydantic/genai-prices");

export interface Listing {
  price?: Price;
  window?: number;
  priceNote?: string;
}

const SAMPLE_TOKENS = 1000;

/**
 * What the price list knows of a model. It is part of the package, so looking needs no network. A hosted model
 * that is too new for it is charged as its provider's dearest, so that the cost limit still holds.
 */
export async function listing({ name, id: fullId, baseUrl, preset }: Endpoint): Promise<Listing> {
  if (preset?.local) return {};
  const lastPart = fullId.slice(fullId.lastIndexOf("/") + 1);
  const maker = preset ?? Object.values(PRESETS).find(({ family }) => family?.test(lastPart));
  if (!maker && isLoopback(new URL(baseUrl))) return {};

  const list = await import("@pydantic/genai-prices");
  const host = preset ? undefined : list.findProvider({ providerApiUrl: baseUrl });
  const provider = host ?? (maker && list.findProvider({ providerId: maker.priceList }));
  if (!provider)
    return {
      priceNote: `The price of ${name} is not known, so no cost limit applies. To have one, ${howToPrice(name)}`,
    };

  const id = preset || host ? fullId : lastPart;
  const listed = sample(list, provider, id);
  if (listed) return { price: priceAs(list, listed, id, "price list"), window: listed.model.context_window };

  const dearest = provider.models
    .flatMap(
      (model) =>
        sample(list, { ...provider, models: [{ ...model, match: { equals: id.toLowerCase() } }] }, id) ?? [],
    )
    .reduce((most, one) => (one.total_price > most.total_price ? one : most));
  const assumed = priceAs(list, dearest, id, "assumed");
  if (preset?.reportsCost) return { price: { source: "provider", of: () => null, unreported: assumed } };
  const [input, output] = [dearest.input_price, dearest.output_price].map((dollars) =>
    formatDollars((dollars * 1e6) / SAMPLE_TOKENS),
  );
  return {
    price: assumed,
    priceNote: `The price of ${name} is not listed, so its cost is estimated at ${provider.name}'s dearest: ${input} in and ${output} out. To correct that, ${howToPrice(name)}`,
  };
}

export function howToPrice(name: string): string {
  const file = join(configFolder(), "settings.yaml");
  return `give the price in ${file}, in dollars for a million tokens:\nprices:\n  ${JSON.stringify(name)}: { input: 3, cached: 0.3, output: 15 }`;
}

function sample({ calcPrice }: PriceList, provider: Provider, id: string): PriceCalculation | null {
  return calcPrice({ input_tokens: SAMPLE_TOKENS, output_tokens: SAMPLE_TOKENS }, id, { provider });
}

function priceAs(
  { calcPrice }: PriceList,
  { provider }: PriceCalculation,
  id: string,
  source: Price["source"],
): Price {
  const of = ({ input, output, cached, cache_write }: Usage): number | null => {
    const usage = {
      input_tokens: input,
      output_tokens: output,
      cache_read_tokens: cached,
      cache_write_tokens: cache_write,
    };
    return calcPrice(usage, id, { provider })?.total_price ?? null;
  };
  return { source, of };
}

export function givenPrice({ input, output, cached = input, cache_write = input }: PriceSpec): Price {
  const of = (usage: Usage): number => {
    const fresh = usage.input - usage.cached - usage.cache_write;
    return (
      (fresh * input + usage.cached * cached + usage.cache_write * cache_write + usage.output * output) / 1e6
    );
  };
  return { source: "settings", of };
}
