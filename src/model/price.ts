import type { Usage } from "../schema/events/conversation.ts";
import type { PriceSpec } from "../schema/settings/model.ts";
import type { Endpoint } from "./endpoint.ts";
import { isLoopback } from "./http/proxy.ts";
import type { Price } from "./model.ts";

/** What the price list knows of a model. It is part of the package, so looking needs no network. */
export async function listing({
  id,
  baseUrl,
  preset,
}: Endpoint): Promise<{ price: Price; window?: number } | undefined> {
  if (!preset?.priceList && (preset?.local || isLoopback(new URL(baseUrl)))) return undefined;
  const { calcPrice } = await import("@pydantic/genai-prices");
  const seller = preset ? { providerId: preset.priceList } : { providerApiUrl: baseUrl };
  const found = calcPrice({ input_tokens: 0, output_tokens: 0 }, id, seller);
  if (!found) return undefined;
  const of = ({ input, output, cached, cache_write }: Usage): number | null =>
    calcPrice(
      {
        input_tokens: input,
        output_tokens: output,
        cache_read_tokens: cached,
        cache_write_tokens: cache_write,
      },
      id,
      { provider: found.provider },
    )?.total_price ?? null;
  return { price: { source: "price list", of }, window: found.model.context_window };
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

export const REPORTED_PRICE: Price = { source: "provider", of: () => null };
