import * as z from "zod";
import { Count, Duration } from "../../util/quantities.ts";

const Name = z.string().trim().min(1, "expected a model, such as PROVIDER/NAME");

const BaseUrl = z
  .url({ protocol: /^https?$/, error: "expected a URL, such as http://localhost:8080/v1", abort: true })
  .refine(
    (url) => !/^[^/]*\/\/[^/]*@|\?/.test(url),
    "expected a URL with no password or query, since it is stored. Give a key in a variable or a header",
  );

export const Wire = z.enum(["chat", "responses", "anthropic"]);
export type Wire = z.infer<typeof Wire>;

export const Effort = z.enum(["none", "minimal", "low", "medium", "high", "xhigh", "max"]);
export type Effort = z.infer<typeof Effort>;

/** Which model works, and how it is reached. Stored with the run, so never a key. */
export const modelSettings = {
  model: Name,
  base_url: BaseUrl,
  wire: Wire,
  effort: Effort,
  context_window: Count,
  working_size: Count,
  idle_timeout: Duration,
  fallback_model: Name,
  escalate_model: Name,
};

const ProviderSpec = z
  .strictObject({
    base_url: BaseUrl,
    wire: Wire,
    key_variable: z.string().regex(/^[A-Za-z_]\w*$/, "expected the name of a variable, not the key itself"),
    headers: z.record(z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/), z.string()),
    body: z.record(z.string(), z.unknown()),
    context_window: Count,
  })
  .partial();
export type ProviderSpec = z.output<typeof ProviderSpec>;

const PerMillion = z.number({ error: "expected US dollars for a million tokens, such as 2.5" }).nonnegative();

const PriceSpec = z.strictObject({
  input: PerMillion,
  output: PerMillion,
  cached: PerMillion.optional(),
  cache_write: PerMillion.optional(),
});
export type PriceSpec = z.output<typeof PriceSpec>;

/** What only a settings file can say. A header may hold a secret, so none of this is stored with a run. */
export const modelFileSettings = {
  /** By the name that comes before the slash. A preset's name changes that preset. */
  providers: z.record(z.string().regex(/^[\w.-]+$/), ProviderSpec),
  /** By the model's name, as `--model` takes it. */
  prices: z.record(z.string(), PriceSpec),
};
export type ModelFileSettings = Partial<z.output<z.ZodObject<typeof modelFileSettings>>>;
